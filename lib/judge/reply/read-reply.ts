import type { Scale } from "../../dataset/dataset.ts";
import type { Kind } from "../../dataset/unit.ts";
import type { Outcome } from "../judgment.ts";
import { fieldReader } from "./fields.ts";
import { menuOf, parseMiss, visible } from "./menu.ts";
import type { Patterns } from "./patterns.ts";
import { patternReader } from "./patterns.ts";
import { withoutThinking } from "./thinking.ts";
import { pathReader, type VerdictPaths } from "./verdict-paths.ts";

export interface ReplyFormat {
  kind: Kind;
  /** A reply that lacks the first one is a miss. */
  axes: string[];
  scale: Scale | null;
  /** Already checked by `patternProblems`. */
  patterns?: Patterns | undefined;
  /** Already checked by `verdictProblems`. */
  verdict?: VerdictPaths | undefined;
}

/** Where a reply could mean two things it is a miss, never a guess. docs/replies.md states the rules. */
export function replyReader(format: ReplyFormat): (reply: string, cutOff: boolean) => Outcome {
  const { kind, axes, scale, patterns, verdict } = format;
  const menu = menuOf(kind, scale);
  const readJson = verdict ? pathReader(verdict, axes, menu) : fieldReader(axes, menu);
  const read = patterns ? patternReader(patterns, axes, menu) : readJson;
  return (reply, cutOff) => {
    const answer = withoutThinking(reply)?.trim();
    if (answer === undefined) return parseMiss("cut-off");
    const outcome = visible(answer).trim() === "" ? parseMiss("empty") : read(answer, cutOff);
    // Whatever else is wrong with a reply that hit the token cap, the cap is the thing to change.
    return cutOff && outcome.kind === "parse-miss" ? parseMiss("cut-off") : outcome;
  };
}
