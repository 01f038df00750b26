import type { DatasetOptions } from "../dataset.ts";

/** A name without its case, padding and punctuation: "Response A " and "response_a" are one. */
export const nameKey = (name: string): string =>
  name
    .slice(0, 200)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");

const words = (text: string): string[] => text.split(" ").map(nameKey);

export const RESPONSE_NOUNS = words("response output answer completion reply candidate text summary option assistant");

const sided = (nouns: string[], sides: string): string[] =>
  nouns.flatMap((noun) => words(sides).flatMap((side) => [noun + side, side + noun]));

const VERDICTS = "verdict human_label human_verdict gold_label human judgment judgement";

/** Each field's usual names, besides its own. */
const USUAL_NAMES = {
  id: words("unit_id pair_id item_id sample_id example_id uid question_id"),
  cluster: words("cluster_id conversation_id session_id thread_id"),
  group: words("archive slice subset category"),
  prompt: words(
    "question instruction input query request user_prompt user_input user_message messages conversation conversations",
  ),
  response_a: [...sided([...RESPONSE_NOUNS, "conversation"], "a 1 left"), ...words("a left")],
  response_b: [...sided([...RESPONSE_NOUNS, "conversation"], "b 2 right"), ...words("b right")],
  model_a: sided(words("model generator"), "a 1 left"),
  model_b: sided(words("model generator"), "b 2 right"),
  winner: words(`label preference preferred human_preference better best choice chosen ${VERDICTS}`),
  winner_swapped: words("label_swapped swapped_winner"),
  chosen: words("chosen_messages chosen_response response_chosen preferred_output preferred_response preferred"),
  rejected: words(
    "rejected_messages rejected_response response_rejected non_preferred_output non_preferred_response",
  ).concat(words("non_preferred")),
  model_chosen: words("chosen_model"),
  model_rejected: words("rejected_model"),
  response: words(
    "output answer completion reply text prediction generation model_answer model_response model_output",
  ).concat(words("actual_output candidate")),
  model: words("model_name generator"),
  label: words(
    `score rating grade human_score human_rating acceptable correct is_correct pass passed pass_fail`,
  ).concat(words(VERDICTS)),
  context: words("contexts retrieved_context retrieved_contexts retrieval_context"),
  reference: words("reference_answer references gold_answer ground_truth expected expected_output expected_answer"),
};

export type Field = keyof typeof USUAL_NAMES;
export const FIELDS = Object.keys(USUAL_NAMES) as Field[];

/** The columns that could hold a field, likeliest first. A column with the field's own name hides the rest. */
export function columnsFor(field: Field, columns: string[]): string[] {
  const keyed = columns.map((column) => ({ column, key: nameKey(column) }));
  const named = (name: string): string[] => keyed.filter(({ key }) => key === name).map(({ column }) => column);
  const own = named(nameKey(field));
  return own.length > 0 ? own : USUAL_NAMES[field].flatMap(named);
}

/** Two responses that are counted from 0, such as `response_0` and `response_1`. */
export function sidesFromZero(columns: string[]): [string, string] | undefined {
  const named = (key: string): string | undefined => columns.find((column) => nameKey(column) === key);
  for (const noun of [...RESPONSE_NOUNS, "conversation"]) {
    const [first, second, third] = [0, 1, 2].map((number) => named(noun + number));
    if (first && second && !third) return [first, second];
  }
  return undefined;
}

export const isConversationName = (name: string): boolean =>
  /(^|\.)(messages|conversations?|transcript)$/i.test(name.trim());

/** A column that says who gave a row's label. */
export const namesTheRater = (name: string): boolean =>
  /^(annotator|rater|labell?er|reviewer|worker)(id|name)?$/.test(nameKey(name));

export interface AxisName {
  axis: string;
  swapped: boolean;
}

/** Reads `winner.AXIS`, `winner_swapped.AXIS` and `label.AXIS`. */
export function axisNameOf(name: string): AxisName | undefined {
  const [, prefix, swapped, axis] = /^(winner|label)([ _-]?swapped)? *\.(.+)$/is.exec(name.trim()) ?? [];
  if (prefix === undefined || axis === undefined) return undefined;
  // A capitalised header says nothing about how the axis is spelt.
  const isAsTyped = prefix === prefix.toLowerCase() && nameKey(axis) !== "overall";
  return { axis: (isAsTyped ? axis : axis.toLowerCase()).trim().normalize(), swapped: swapped !== undefined };
}

export const isRaterName = (name: string): boolean =>
  /^(annotator|rater|labell?er|reviewer|human)(\d+|[a-e])(label)?$/.test(nameKey(name));

const KNOWN = new Set([...FIELDS.map(nameKey), ...Object.values(USUAL_NAMES).flat()]);

/** How much a row looks like a header. "a" and "b" are left out, as they are labels more often than names. */
export function countKnownNames(names: string[], { columns = {} }: DatasetOptions): number {
  const mapped = new Set(Object.values(columns).map(nameKey));
  const isKnown = (name: string, key = nameKey(name)): boolean =>
    mapped.has(key) || (key.length > 1 && KNOWN.has(key)) || axisNameOf(name) !== undefined;
  return new Set(names.filter((name) => isKnown(name))).size;
}
