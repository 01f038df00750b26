import { z } from "zod";
import { entry } from "../base/json.ts";
import { type DatasetSummary, datasetSummarySchema } from "../dataset/dataset.ts";
import { decisionsIn, type Label } from "../dataset/label.ts";
import type { Order } from "../dataset/unit.ts";
import { isField } from "../judge/columns.ts";
import { isCalled } from "../judge/judge.ts";
import { DEFAULT_RUBRICS, promptTemplate } from "../judge/request.ts";
import { columnsShownTo, type UnitTranscript } from "../judge/shown.ts";
import { type Asking, briefOf, judgesOf } from "../spec/spec.ts";

/** What people are asked about each unit, and what they are shown of it. */
export const questionSchema = datasetSummarySchema.pick({ kind: true, scale: true }).extend({
  rubric: z.string(),
  axes: z.array(z.object({ name: z.string(), criterion: z.string().optional() })),
  lowerIsBetter: z.boolean().optional(),
  columns: z
    .array(z.object({ name: z.string(), isKept: z.boolean(), twin: z.string().optional() }))
    .describe("What is shown besides the prompt and the responses."),
});
export type Question = z.infer<typeof questionSchema>;

/** People get the judges' question and see what the judges see, but never the name of a model. */
export function questionOf(task: Asking, dataset: DatasetSummary): Question {
  const { kind, scale } = dataset;
  const { axes, criteria, lowerIsBetter } = task;
  const judges = judgesOf(task, dataset).filter(isCalled);
  const columns =
    judges.length > 0 ? columnsShownTo(judges) : promptTemplate(briefOf(task, dataset), undefined).columnsBeside;
  const first = task.judges.find(({ deployment }) => deployment);
  const ownPrompt = first?.messages && judges.find(({ name }) => name === first.name)?.template.instructions;
  return {
    kind,
    scale,
    rubric: task.rubric ?? first?.rubric ?? ownPrompt ?? DEFAULT_RUBRICS[kind],
    axes: axes.map((name) => ({ name, criterion: entry(criteria, name) })),
    lowerIsBetter,
    columns: columns.filter((column) => !isField(column, "model", "model_a", "model_b")),
  };
}

/** Whether a label is one of those that the question offers. */
export function isOffered(label: Label, { kind, scale }: Question): boolean {
  if (scale) return typeof label === "number" && label >= scale.min && label <= scale.max;
  return decisionsIn(kind).some((decision) => decision === label);
}

/** All that a rater's browser gets of a unit. In order 1 a pair's responses change places, with their own columns. */
export function blindView(unit: UnitTranscript, { columns }: Question, order: Order): UnitTranscript {
  const responses = unit.responses.map(({ text }) => ({ text }));
  const beside = columns.flatMap(({ name, twin = name }) => {
    const source = unit.beside?.find((shown) => shown.name === (order === 0 ? name : twin));
    return source ? { name, text: source.text } : [];
  });
  return {
    prompt: unit.prompt,
    responses: order === 0 ? responses : responses.toReversed(),
    reference: columns.some((column) => isField(column, "reference")) ? unit.reference : undefined,
    beside,
  };
}
