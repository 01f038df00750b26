import type { ChatCompletion } from "@azure/openai/types";
import { z } from "zod";

type PromptResults = NonNullable<ChatCompletion["prompt_filter_results"]>[number]["content_filter_results"];
type ReplyResults = NonNullable<ChatCompletion.Choice["content_filter_results"]>;

/** A category's entry. The results also hold entries that are no category, such as the filter's own error. */
const blockingSchema = z.object({ filtered: z.literal(true) }) satisfies z.ZodType<
  Partial<PromptResults["jailbreak"] | ReplyResults["violence"]>
>;
const resultsSchema = z.record(z.string(), z.unknown()).catch({});

/** The categories for which Azure's content filter blocked a prompt or a reply, such as violence. */
export function blockedIn(results: unknown): string[] {
  const byCategory = resultsSchema.parse(results);
  return Object.keys(byCategory).filter((category) => blockingSchema.safeParse(byCategory[category]).success);
}

/** Azure spells both of the keys that lead to the results in two ways. */
export function blockedInError(error: unknown): string[] {
  const { innererror, inner_error } = resultsSchema.parse(error);
  const { content_filter_result, content_filter_results } = resultsSchema.parse(innererror ?? inner_error);
  return blockedIn(content_filter_result ?? content_filter_results);
}
