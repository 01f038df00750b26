import type { Connection } from "./connection.ts";
import type { CallParameters } from "./deployment.ts";
import type { ChatMessage, Exchange, Prompt } from "./exchange.ts";

export interface ModelRequest {
  deployment: string;
  prompt: Prompt;
  parameters: CallParameters;
}

export interface ModelCall extends ModelRequest {
  timeoutMs: number;
}

export type RequestBody = { messages: ChatMessage[] } & Record<string, unknown>;

/** One way of talking to a deployment. */
export interface Protocol {
  name: "chat-completions" | "messages";
  bodyOf(request: ModelRequest): RequestBody;
  urlOf(connection: Connection, deployment: string): string;
  /** `secret` is the connection's key or an Entra token. */
  headersOf(auth: Connection["auth"], secret: string): Record<string, string>;
  /** Undefined when the body is not one of this protocol's replies. */
  read(body: unknown): Exchange | undefined;
}
