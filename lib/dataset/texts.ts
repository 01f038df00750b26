import { jsonIn } from "./formats/json.ts";
import { nameKey } from "./layouts/column-names.ts";
import { BadRow, type Cells, cellText, isRecord } from "./table.ts";
import type { Text } from "./unit.ts";

type Turn = Exclude<Text, string>[number];

/** ShareGPT's names for the speakers. */
const ROLES = new Map([
  ["human", "user"],
  ["gpt", "assistant"],
]);
const ASKING_ROLES = /^(user|human|system|developer)$/i;
const ANSWERING_ROLES = /^(assistant|gpt|ai|bot|model)$/i;
const TOOL_ROLES = /^(tool|function|observation)$/i;

/**
 * The only keys of a conversation that the judge is not shown. They keep accounts, or would tell it the author or
 * the label. Any key that is not listed here is shown, so an unknown one is never lost.
 */
const UNSHOWN = new Set(
  [
    "id uuid index timestamp created_at num_tokens usage cache_control",
    "temperature top_p max_tokens stream parallel_tool_calls",
    "model label labels rating score feedback weight loss_weight",
  ].flatMap((keys) => keys.split(" ").map(nameKey)),
);
const ATTACHMENT_KEY = /^(images?|audio|videos?|files|attachments)$/;

const isEmpty = (value: unknown): boolean => /^(|\[\]|\{\})$/.test(cellText(value));

function isShown([key, value]: [string, unknown]): boolean {
  // Inspect marks each turn as one that was given or one that was generated.
  const isOrigin = key === "source" && (value === "input" || value === "generate");
  return !UNSHOWN.has(nameKey(key)) && !isOrigin && !isEmpty(value);
}

const shownIn = (fields: Cells): [string, unknown][] => Object.entries(fields).filter(isShown);

/** A cell as text or as turns. Anything else, such as a number or a structured answer, is its own text. */
export function readText(cell: unknown): Text {
  const isSpelt = typeof cell === "string" && /^\s*(\[\s*)?\{/.test(cell) && /"(role|from)"/.test(cell);
  return turnsIn(isSpelt ? jsonIn(cell) : cell) ?? cellText(cell);
}

/** A model that was asked for JSON may write what looks like turns. Such an answer stays as it was written. */
export function readResponseCell(cell: unknown): Text {
  if (typeof cell === "string" && !/^\s*\[/.test(cell)) return cell;
  const text = readText(cell);
  return typeof text !== "string" && text.every(({ role }) => ASKING_ROLES.test(role)) ? cellText(cell) : text;
}

export const holdsTurns = (value: unknown): boolean => messagesOf(value) !== undefined;

function turnsIn(value: unknown): Turn[] | undefined {
  const turns = messagesOf(value)?.map(turnOf);
  if (!turns || !isRecord(value) || !Array.isArray(value.messages)) return turns;
  const { messages, ...beside } = value;
  return [...openingTurns(beside), ...turns];
}

/** What stands beside a conversation, such as `system` and `tools`, as a turn each. */
export const openingTurns = (beside: Cells): Turn[] =>
  shownIn(beside).map(([role, value]) => ({ role, content: cellText(value) }));

function messagesOf(value: unknown): Cells[] | undefined {
  const inner = isRecord(value) && Array.isArray(value.messages) ? value.messages : value;
  const list = Array.isArray(inner) ? inner : [inner];
  if (list.length === 0 || !list.every(isMessage)) return undefined;
  const roles = list.map(({ role, from }) => cellText(role ?? from));
  if (roles.some((role) => [ASKING_ROLES, ANSWERING_ROLES, TOOL_ROLES].some((usual) => usual.test(role)))) return list;
  // A job advert may have a `role` and a `content` too. Speakers of other names need a list with nothing else in it.
  return list === inner && list.every((message) => shownIn(message).length <= 2) ? list : undefined;
}

function isMessage(item: unknown): item is Cells {
  if (!isRecord(item)) return false;
  if (typeof item.role === "string") return "content" in item || "tool_calls" in item;
  return typeof item.from === "string" && typeof item.value === "string";
}

function turnOf(message: Cells): Turn {
  if (typeof message.role !== "string") {
    const { from, value, ...further } = message;
    return { role: ROLES.get(cellText(from)) ?? cellText(from), content: withFields([cellText(value)], further) };
  }
  const { role, content, tool_calls: calls, ...further } = message;
  return { role, content: withFields([contentOf(content), isEmpty(calls) ? "" : cellText(calls)], further) };
}

/** The texts, and then a line for each further field, such as `refusal: I cannot help with that.` */
function withFields(texts: string[], further: Cells): string {
  const shown = shownIn(further);
  if (shown.some(([key]) => ATTACHMENT_KEY.test(key))) throw attachment();
  return [...texts, ...shown.map(([key, value]) => `${key}: ${cellText(value)}`)].filter(Boolean).join("\n");
}

const attachment = (): BadRow => new BadRow("has an image or another attachment, and judges are shown text only");

function contentOf(content: unknown): string {
  if (!Array.isArray(content)) return cellText(content);
  const texts = content.map((part) => {
    if (!isRecord(part)) return cellText(part);
    if (/image|audio|video|file/.test(cellText(part.type))) throw attachment();
    const key = ["text", "value"].find((name) => part[name] !== undefined && part[name] !== null);
    if (key === undefined) return cellText(part);
    const { type, [key]: text, ...further } = part;
    return withFields([cellText(text)], further);
  });
  return texts.join("\n");
}

/** Splits one whole conversation before its last assistant turn. Throws `BadRow` where it ends in no answer. */
export function splitAtAnswer(text: Text): { prompt: Text; responses: Text[] } {
  if (typeof text === "string") throw new BadRow("has no response column, and its prompt is not a list of turns");
  const last = text.findLastIndex(({ role }) => !TOOL_ROLES.test(role));
  if (!ANSWERING_ROLES.test(text[last]?.role ?? "")) {
    throw new BadRow("has no response column, and its conversation does not end with the assistant's turn");
  }
  return { prompt: last > 0 ? text.slice(0, last) : "", responses: [asReply(text.slice(last))] };
}

/** A list that holds one assistant turn is just its text. */
export function asReply(text: Text): Text {
  return typeof text !== "string" && text.length === 1 && text[0]?.role === "assistant" ? text[0].content : text;
}

/** Splits two whole conversations into the opening that they share and what follows it in each. */
export function splitOpening(a: Text, b: Text): { prompt: Text; responses: Text[] } | undefined {
  if (typeof a === "string" && typeof b === "string") return splitDialogue(a, b);
  if (typeof a === "string" || typeof b === "string") return undefined;
  const isShared = (at: number): boolean => a[at]?.role === b[at]?.role && a[at]?.content === b[at]?.content;
  let shared = 0;
  while (shared < Math.min(a.length, b.length) - 1 && isShared(shared)) shared++;
  if (shared === 0) return undefined;
  return { prompt: a.slice(0, shared), responses: [a, b].map((turns) => asReply(turns.slice(shared))) };
}

/** Anthropic's HH-RLHF writes each conversation as one string. */
function splitDialogue(a: string, b: string): ReturnType<typeof splitOpening> {
  const marker = "\n\nAssistant:";
  if (!/^\s*Human:/.test(a)) return undefined;
  let shared = 0;
  while (shared < a.length && a[shared] === b[shared]) shared++;
  const end = a.slice(0, shared).lastIndexOf(marker);
  if (end < 0) return undefined;
  return { prompt: a.slice(0, end), responses: [a, b].map((text) => text.slice(end + marker.length)) };
}
