const TAG = /<(\/?)(?:think|thinking)>/i;

// A whole JSON string value comes first, so that a tag quoted in a rationale is stepped over.
const VALUE_OR_TAG = new RegExp(String.raw`":\s*"[^"\\]*(?:\\.[^"\\]*)*"(?=\s*[,}])|${TAG.source}`, "gis");

/** Without its opening tag, a thought is known by a closing tag on a line of its own. */
const OPENING_THOUGHT = /^\s*<(think|thinking)>.*?<\/\1>|^(?:(?!<think>).)*?\n<\/think>\r?\n/is;

/** What the judge said outside its think blocks; undefined when it never stopped thinking. */
export function withoutThinking(reply: string): string | undefined {
  if (!TAG.test(reply)) return reply;
  let said = "";
  let from = 0;
  let thinking = false;
  for (const { 0: tag, 1: slash, index } of reply.matchAll(VALUE_OR_TAG)) {
    if (slash === undefined) continue;
    if (slash === "/") {
      // Some chat templates put the opening tag in the prompt, so the reply holds only the closing one.
      if (!thinking) said = "";
      from = index + tag.length;
    } else if (!thinking) {
      said += reply.slice(from, index);
    }
    thinking = slash === "";
  }
  return thinking ? undefined : said + reply.slice(from);
}

const closingsIn = (text: string): number => text.match(/<\/(?:think|thinking)>/gi)?.length ?? 0;

/** For a reply that is free text. A translation keeps as many thoughts as its `source` has. */
export const afterThinking = (reply: string, source = ""): string =>
  (closingsIn(reply) > closingsIn(source) ? reply.replace(OPENING_THOUGHT, "") : reply).trim();
