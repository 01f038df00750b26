import type { Connection } from "./connection.ts";
import type { CallParameters } from "./deployment.ts";
import type { Exchange, Prompt } from "./exchange.ts";
import type { WholeResponse } from "./post.ts";

export interface ModelCall {
  deployment: string;
  prompt: Prompt;
  parameters: CallParameters;
  timeoutMs: number;
}

/** One way of talking to a deployment. */
export interface Protocol {
  /** `secret` is the connection's key or an Entra token. It throws `NoResponse` when no response arrives. */
  send(connection: Connection, secret: string, call: ModelCall): Promise<WholeResponse>;
  /** Undefined when the body is not one of this protocol's replies. */
  read(body: unknown): Exchange | undefined;
}
