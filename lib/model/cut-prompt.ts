import { whole } from "../base/wording.ts";
import { total } from "../stats/share.ts";
import { type Exchange, estimateTokens, type Prompt } from "./exchange.ts";

/** No model's context is smaller than this, so a smaller count is a fault of the server's counting. */
const SMALLEST_CONTEXT = 500;
/** Leaves room for a tokeniser that joins a few words into one token. */
const MARGIN = 0.8;

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
/**
 * A stretch of text that takes a token at least: a word, a few digits, or a few characters where words have no spaces.
 */
const PIECE = new RegExp(String.raw`[${UNSPACED}]{1,4}|\p{N}{1,3}|(?:(?![${UNSPACED}])[\p{L}\p{M}]){1,16}`, "gu");

const piecesIn = ({ messages }: Prompt): number => total(messages, ({ content }) => content.match(PIECE)?.length ?? 0);

/**
 * Some servers, such as Ollama, drop part of a long prompt and answer as if nothing had happened. The only sign is
 * that they count fewer tokens than the prompt can have. Such a reply is not about the unit, so it becomes a failure.
 */
export function unlessPromptWasCut(exchange: Exchange, prompt: Prompt): Exchange {
  if (exchange.kind !== "reply" || !exchange.tokens) return exchange;
  const { tokens } = exchange;
  const estimate = estimateTokens(prompt);
  const isWhole =
    tokens.input < SMALLEST_CONTEXT || tokens.input >= MARGIN * estimate || tokens.input >= MARGIN * piecesIn(prompt);
  if (isWhole) return exchange;
  const detail = `The prompt has about ${whole(estimate)} tokens, and the server read ${whole(tokens.input)}.`;
  return { kind: "failure", cause: "prompt-cut", detail, billable: true, tokens };
}
