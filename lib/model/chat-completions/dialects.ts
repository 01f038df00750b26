import type { Dialect } from "../deployment.ts";

/** The protocol renamed its token cap, and a deployment may know only one of the two names. */
export const CAP_FIELDS: Record<Dialect, string> = { chat: "max_completion_tokens", "legacy-chat": "max_tokens" };
