import type { Dialect } from "./deployment.ts";

/** Chat completions renamed its token cap, and a deployment may know only one of the two names. */
export const CAP_FIELDS: Record<Dialect, string> = {
  chat: "max_completion_tokens",
  "legacy-chat": "max_tokens",
  messages: "max_tokens",
};
