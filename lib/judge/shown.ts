import { z } from "zod";
import { plainText, type Text, textSchema, unitSchema } from "../dataset/unit.ts";
import { type Column, isField, type Shown, withTwins } from "./columns.ts";
import { isCalled, type Judge } from "./judge.ts";
import { singlesIn } from "./panel.ts";
import { cellsOf } from "./template.ts";

/** A unit for a person to read. It has no labels, which would tell the reader what to think. */
export const transcriptSchema = unitSchema.pick({ prompt: true, responses: true, reference: true }).extend({
  beside: z
    .array(z.object({ name: z.string(), text: textSchema }))
    .optional()
    .describe("What else the judge was shown, such as the context."),
});
export type UnitTranscript = z.infer<typeof transcriptSchema>;

/** The columns that any of these judges sees besides the prompt and the responses. */
export const columnsShownTo = (judges: Judge[]): Column[] =>
  withTwins(
    judges
      .flatMap(singlesIn)
      .filter(isCalled)
      .flatMap(({ template }) => template.columnsBeside),
  );

export const seesReference = (judge: Judge): boolean =>
  columnsShownTo([judge]).some((column) => isField(column, "reference"));

/** The reference answer helps a reader whether or not the judge saw it, so it is always there. */
export function transcriptOf(unit: Shown, columns: Column[]): UnitTranscript {
  const { prompt, responses, reference } = unit;
  const others = columns.filter((column) => !isField(column, "reference"));
  const beside = cellsOf(unit, others).flatMap(([name, text]) => (text === "" ? [] : { name, text }));
  return { prompt, responses, ...(reference !== undefined && { reference }), ...(beside.length > 0 && { beside }) };
}

const TITLES = new Map([
  ["context", "Context"],
  ["reference", "Reference answer"],
]);

export interface Passage {
  title: string;
  text: string;
  /** Set on a response. */
  response?: UnitTranscript["responses"][number];
}

/** A transcript's texts with their titles, in the order in which every page and message shows them. */
export function passagesIn({ prompt, responses, reference, beside = [] }: UnitTranscript): Passage[] {
  const titled = (name: string, text: Text): Passage => ({ title: TITLES.get(name) ?? name, text: plainText(text) });
  return [
    { title: "Prompt", text: plainText(prompt) },
    ...beside.map(({ name, text }) => titled(name, text)),
    ...responses.map((response, side) => ({
      title: responses.length > 1 ? `Response ${"ab"[side]}` : "Response",
      text: plainText(response.text),
      response,
    })),
    ...(reference === undefined ? [] : [titled("reference", reference)]),
  ];
}
