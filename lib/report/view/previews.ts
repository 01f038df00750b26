import { opening } from "../../base/wording.ts";
import { stringsIn, type Text, type Unit } from "../../dataset/unit.ts";

const LENGTH = 80;
/** Texts that open with this many characters in common look alike in a list. */
const LONG_SHARED_OPENING = 50;
/** How much of a shared opening is kept, to lead into what differs. */
const LEAD_IN = 20;

/** In a conversation, the last thing that the user said. */
function questionIn(prompt: Text): string {
  if (typeof prompt === "string") return prompt;
  return (prompt.findLast(({ role }) => role === "user") ?? prompt.at(-1))?.content ?? "";
}

function sharedLength(text: string, other = ""): number {
  let length = 0;
  while (length < text.length && text[length] === other[length]) length++;
  return length;
}

function previewOf(text: string, shared: number): string {
  if (shared < LONG_SHARED_OPENING) return opening(text.trim(), LENGTH);
  const rest = text.slice(shared - LEAD_IN).replace(/^\p{Cs}/u, "");
  return `…${opening(rest, LENGTH)}`;
}

/** A line for each unit that tells it from the others, even when all open with the same instructions. */
export function previewsOf(units: Unit[]): string[] {
  const questions = units.map(({ prompt }) => questionIn(prompt));
  const isOneQuestion = units.length > 1 && new Set(questions).size === 1;
  const texts = isOneQuestion ? units.map(({ responses }) => stringsIn(responses[0]?.text).join(" ")) : questions;
  // In sorted order, a text shares its longest opening with one of its neighbours.
  const sorted = [...new Set(texts)].sort();
  const previews = new Map(
    sorted.map((text, place) => {
      const shared = Math.max(sharedLength(text, sorted[place - 1]), sharedLength(text, sorted[place + 1]));
      return [text, previewOf(text, shared)];
    }),
  );
  return texts.map((text) => previews.get(text) ?? "");
}
