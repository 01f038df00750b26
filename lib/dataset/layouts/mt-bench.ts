import { BadRow, type Cells, cellText } from "../table.ts";
import { splitOpening } from "../texts.ts";
import type { Text } from "../unit.ts";
import type { Shape } from "./shape.ts";

// FastChat's judgment files hold the questions and answers only inside the prompts that its judge was sent.

function between(text: string, opening: string, closing: string): string | undefined {
  const [start, end] = [text.indexOf(opening), text.lastIndexOf(closing)];
  return start < 0 || end < start ? undefined : text.slice(start + opening.length, end);
}

/** The turns of a two-turn prompt, between its `<|The Start of …|>` and `<|The End of …|>` lines. */
function turnsOf(text: string, title: string): Exclude<Text, string> | undefined {
  const body = between(text, `<|The Start of ${title}|>`, `\n\n<|The End of ${title}|>`);
  return body
    ?.split(/\n\n### (?:User|Assistant [AB]|Reference answer):\n/)
    .slice(1)
    .map((content, turn) => ({ role: turn % 2 ? "assistant" : "user", content }));
}

const section = (text: string, title: string): string | undefined =>
  between(text, `[The Start of ${title}]\n`, `\n[The End of ${title}]`);

const conversationOf = (text: string, side: string): ReturnType<typeof turnsOf> =>
  turnsOf(text, `Assistant ${side}'s Conversation with User`);

const referenceOf = (text: string): Text | undefined =>
  section(text, "Reference Answer") ?? turnsOf(text, "Reference Answer");

const questionOf = (text: string): string | undefined =>
  /\[(?:User )?Question\]\n(.*)$/s.exec(text.split("\n\n[The Start of ", 1)[0] ?? "")?.[1];

function complete(texts: Cells, column: string): Cells {
  if (!Object.values(texts).includes(undefined)) return texts;
  throw new BadRow(`${column} does not follow one of FastChat's judge prompts`);
}

const labelledBy = ({ judge }: Cells): string => cellText(Array.isArray(judge) ? judge[0] : judge);

export const MT_BENCH_PAIR: Shape = {
  name: "MT-Bench",
  signature: ["question_id", "model_1", "model_2", "g1_winner", "g2_winner", "g1_user_prompt"],
  options: {
    columns: { winner: "g1_winner", winner_swapped: "g2_winner", cluster: "question_id" },
    labels: { error: null },
  },
  origins: Object.fromEntries(["prompt", "response_a", "response_b", "reference"].map((to) => [to, "g1_user_prompt"])),
  labelledBy,
  derive(cells) {
    const text = cellText(cells.g1_user_prompt);
    const [a, b] = [conversationOf(text, "A"), conversationOf(text, "B")];
    const split = a && b && splitOpening(a, b);
    const [response_a, response_b] =
      split?.responses ?? ["A", "B"].map((x) => section(text, `Assistant ${x}'s Answer`));
    const prompt = split?.prompt ?? questionOf(text);
    return { ...complete({ prompt, response_a, response_b }, "g1_user_prompt"), reference: referenceOf(text) };
  },
};

export const MT_BENCH_SINGLE: Shape = {
  name: "MT-Bench",
  signature: ["question_id", "model", "user_prompt", "judgment", "score"],
  options: { columns: { label: "score", cluster: "question_id" }, scale: { min: 1, max: 10 }, labels: { "-1": null } },
  origins: { prompt: "user_prompt", response: "user_prompt", reference: "user_prompt" },
  labelledBy,
  derive(cells) {
    const text = cellText(cells.user_prompt);
    const turns = conversationOf(text, "A");
    const prompt = turns?.slice(0, -1) ?? questionOf(text);
    const response = turns?.at(-1)?.content ?? section(text, "Assistant's Answer");
    return { ...complete({ prompt, response }, "user_prompt"), reference: referenceOf(text) };
  },
};
