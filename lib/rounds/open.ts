import { randomUUID } from "node:crypto";
import { shuffle } from "simple-statistics";
import { z } from "zod";
import { type Problem, Refusal } from "../base/refusal.ts";
import { counted, whole } from "../base/wording.ts";
import { nameKey } from "../dataset/layouts/column-names.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import { findColumn } from "../judge/columns.ts";
import { nameSchema } from "../judge/judge.ts";
import { specSchema } from "../spec/spec.ts";
import { idSchema, newId } from "../store/ids.ts";
import { questionOf } from "./question.ts";
import { type Round, roundsIn, saveDrawn } from "./round.ts";

const MOST_RATERS = 50;

/** A name becomes part of a column's header, in which a dot starts the axis. */
const raterSchema = nameSchema.regex(/^[^.]*[\p{L}\p{N}][^.]*$/u, "must hold a letter or a digit, and no dot");

export const sharingSchema = z.strictObject({
  raters: z
    .array(raterSchema)
    .min(1)
    .max(MOST_RATERS)
    .refine((names) => new Set(names.map(nameKey)).size === names.length, "must all have different names"),
  each: z.int().min(1).optional().describe("How many units each rater gets. Default: enough to cover them all."),
  overlap: z.int().min(0).optional().describe("How many of those every rater gets. Default: all of them."),
});
export type Sharing = z.infer<typeof sharingSchema>;

function sizesOf({ raters, each, overlap = each }: Sharing, available: number): Pick<Round, "size" | "overlap"> {
  if (each !== undefined && overlap !== undefined && overlap > each) {
    const problem = { field: "overlap", message: `must be at most \`each\`, which is ${whole(each)}` };
    throw new Refusal("invalid", "Raters cannot share more units than they get.", [problem]);
  }
  const shared = Math.min(overlap ?? available, available);
  const wanted = each === undefined ? available : shared + raters.length * (each - shared);
  return { size: Math.min(wanted, available), overlap: shared };
}

/** `indexes` are the units to draw from, in a random order. The record goes last, so a round that is found is whole. */
export async function openRound(
  { store, now }: Services,
  about: Pick<Round, "name" | "purpose" | "dataset" | "question">,
  sharing: Sharing,
  indexes: number[],
): Promise<Round> {
  const round = {
    id: newId(now()),
    createdAt: now().toISOString(),
    ...about,
    ...sizesOf(sharing, indexes.length),
    raters: sharing.raters.map((name) => ({ name, stamp: randomUUID() })),
    seed: randomUUID(),
  };
  if (round.overlap === 0 && round.size < round.raters.length) {
    throw new Refusal("invalid", `${counted(round.size, "unit")} cannot be shared out among that many raters.`);
  }
  await saveDrawn(store, round.id, indexes.slice(0, round.size));
  await roundsIn(store).create(round.id, round);
  return round;
}

const { axes, judges } = specSchema.shape;

export const labellingRequestSchema = sharingSchema.extend({
  dataset: idSchema,
  name: nameSchema.default("labels"),
  task: specSchema
    .omit({ dataset: true })
    .partial({ name: true, bar: true })
    .extend({
      axes: axes.unwrap().optional().describe("Default: those that the dataset has labels on, or else overall."),
      judges: z.array(judges.element).default([]),
    })
    .prefault({})
    .describe("A spec, or a part of one such as { rubric }. Raters are asked what its judges are asked."),
});

export async function openLabelling(
  services: Services,
  request: z.infer<typeof labellingRequestSchema>,
): Promise<Round> {
  const { id, size, summary } = await datasetsIn(services.store).get(request.dataset);
  const { task, name } = request;
  const asked = task.axes ?? (summary.axes.length > 0 ? summary.axes : ["overall"]);
  const problems = (task.show ?? []).flatMap((column, place): Problem[] => {
    const found = findColumn(column, summary);
    return "problem" in found ? [{ field: `show.${place}`, message: `"${column}" ${found.problem}` }] : [];
  });
  if (new Set(asked).size < asked.length) problems.push({ field: "axes", message: "lists an axis twice" });
  if (problems.length > 0) throw new Refusal("invalid", "The question does not suit this dataset.", problems);

  // The units that have labels are stored first. They are drawn last.
  const all = [...Array(size).keys()];
  const indexes = [...shuffle(all.slice(summary.units)), ...shuffle(all.slice(0, summary.units))];
  const question = questionOf({ ...task, axes: asked }, summary);
  return openRound(services, { name, purpose: { kind: "labelling" }, dataset: id, question }, request, indexes);
}
