import { digest } from "../base/digest.ts";
import { counted, listed } from "../base/wording.ts";
import { arrange } from "../dataset/arrange.ts";
import { givenCluster, withClusters } from "../dataset/clusters.ts";
import type { DatasetSummary } from "../dataset/dataset.ts";
import { hasLabel, type Label, type LabelledUnit } from "../dataset/label.ts";
import { heldRatings, ratedAxesOf, ratingsOn } from "../dataset/ratings.ts";
import { allUnits, type Dataset, datasetsIn } from "../dataset/stored.ts";
import { summaryOfSome } from "../dataset/summary.ts";
import type { Services } from "../host/services.ts";
import { saveDataset, unitsWithLabels } from "../labels/labelled-dataset.ts";
import { count } from "../stats/share.ts";
import type { Store } from "../store/store.ts";
import type { Round } from "./round.ts";
import { labelIn, needsSettling, ratingsIn, type Tally, talliesOf } from "./tally.ts";

/** A round's dataset with the round's labels in it. */
export interface LabelVersion {
  summary: DatasetSummary;
  /** Those that have a label come first. */
  units: LabelledUnit[];
}

const union = (first: string[], second: string[]): string[] => [...new Set([...first, ...second])];

/** A unit keeps its earlier label where the round gave it none. Dropping a disputed unit would flatter the judge. */
function withRoundLabels(unit: LabelledUnit, tally: Tally, { question }: Round): LabelledUnit {
  const labels = new Map(Object.entries(unit.labels));
  const swapped = new Map(Object.entries(unit.swappedLabels ?? {}));
  for (const [axis, { name }] of question.axes.entries()) {
    const label = labelIn(tally, axis);
    if (label === undefined) continue;
    labels.set(name, label);
    swapped.delete(name);
  }
  const swappedLabels = swapped.size > 0 ? Object.fromEntries(swapped) : undefined;
  return { ...unit, labels: Object.fromEntries(labels), swappedLabels };
}

const NOTES = "rater_notes";

/** The raters' notes become a column, so that they stay with the labels and the writer of a rubric can read them. */
function withNotes(unit: LabelledUnit, { answers, settlement }: Tally, { raters }: Round): LabelledUnit {
  const names = [...raters.map(({ name }) => name), "owner"];
  const notes = [...answers, settlement].flatMap((answer, place) =>
    answer?.note ? `${names[place]}: ${answer.note}` : [],
  );
  if (notes.length === 0) return unit;
  return { ...unit, kept: { ...unit.kept, [NOTES]: [unit.kept?.[NOTES] || [], notes].flat().join("\n") } };
}

/** A review adds no raters. Its units are the hard ones, so agreement on them would give too low a ceiling. */
function ratersAfter(
  { purpose, raters, question }: Round,
  before: DatasetSummary,
): Record<"raters" | "ratedAxes", string[]> {
  if (purpose.kind === "review") return { raters: before.raters, ratedAxes: ratedAxesOf(before) };
  return {
    raters: union(
      before.raters,
      raters.map(({ name }) => name),
    ),
    ratedAxes: union(
      ratedAxesOf(before),
      question.axes.map(({ name }) => name),
    ),
  };
}

function withRatings(
  unit: LabelledUnit,
  tally: Tally | undefined,
  round: Round,
  before: DatasetSummary,
  after: DatasetSummary,
): LabelledUnit {
  const ratingsFor = (axis: string): (Label | null)[] => {
    const earlier = ratingsOn(unit, axis, before);
    const asked = round.question.axes.findIndex(({ name }) => name === axis);
    const given = tally ? ratingsIn(tally, asked) : [];
    return after.raters.map(
      (rater, place) => given[round.raters.findIndex(({ name }) => name === rater)] ?? earlier[place] ?? null,
    );
  };
  return { ...unit, ...heldRatings(ratedAxesOf(after).map((axis) => [axis, ratingsFor(axis)])) };
}

/** As loading would have arranged and clustered a file with these labels. */
function arranged(units: LabelledUnit[], { independent, columns }: DatasetSummary): LabelledUnit[] {
  const plain = units.map(({ copies, ...unit }) => ({ ...unit, cluster: givenCluster(unit) }));
  const labelled = withClusters(arrange(plain.filter(hasLabel)).units, independent ? "" : columns.cluster);
  return [...labelled, ...plain.filter((unit) => !hasLabel(unit))];
}

function provenanceOf({ id, purpose, raters }: Round, before: DatasetSummary): string {
  const names = raters.map(({ name }) => name);
  const who = `${listed(names, 10)}, blind, in round ${id}`;
  if (before.units === 0) return who;
  return `${before.labelledBy ?? "The file's own labels"}, ${purpose.kind === "review" ? "reviewed" : "added to"} by ${who}`;
}

export async function versionOf(store: Store, round: Round): Promise<LabelVersion> {
  const drawnFrom = await datasetsIn(store).get(round.dataset);
  // A run with a holdout has a part of its file. The version is of the whole, so that a spec splits it in the same way.
  const { part } = drawnFrom.summary;
  const whole = part ? await datasetsIn(store).get(part.of) : drawnFrom;
  const [tallies, drawn] = await Promise.all([talliesOf(store, round), allUnits(store, drawnFrom)]);
  const byRow = new Map(tallies.map((tally) => [drawn[tally.index]?.row, tally]));

  const before = whole.summary;
  const outline = { ...before, ...ratersAfter(round, before) };
  const relabelled = (await unitsWithLabels(store, whole)).map((unit) => {
    const tally = byRow.get(unit.row);
    const labelled = tally ? withNotes(withRoundLabels(unit, tally, round), tally, round) : unit;
    return round.purpose.kind === "review" ? labelled : withRatings(labelled, tally, round, before, outline);
  });
  const units = arranged(relabelled, before);
  const labelled = units.filter(hasLabel);
  const axes = union(
    before.axes,
    round.question.axes.map(({ name }) => name),
  ).filter((axis) => labelled.some(({ labels }) => Object.hasOwn(labels, axis)));
  const unsettled = count(tallies, needsSettling);
  const note =
    `${counted(unsettled, "unit")} of round ${round.id} still ${unsettled === 1 ? "needs" : "need"} settling. ` +
    "Those with no label are not scored, which flatters the judges.";
  const summary = {
    ...summaryOfSome(
      { ...outline, axes },
      labelled,
      units.filter((unit) => !hasLabel(unit)),
    ),
    kept: union(before.kept, units.some(({ kept }) => kept?.[NOTES]) ? [NOTES] : []),
    unlabelled: units.length - labelled.length,
    labelledBy: provenanceOf(round, before),
    notes: unsettled > 0 ? [note] : [],
  };
  return { summary, units };
}

/** Stores the round's labels as they now stand. The id follows from them, so a run that names it never changes. */
export async function saveVersion(services: Services, round: Round): Promise<Dataset> {
  const { summary, units } = await versionOf(services.store, round);
  const labels = units.map(({ row, labels, raters, otherRatings, kept }) => [
    row,
    labels,
    raters,
    otherRatings,
    kept?.[NOTES],
  ]);
  return saveDataset(services, digest([round.id, summary, labels]), summary, units);
}
