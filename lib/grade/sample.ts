import type { Sample } from "../analysis/grading/evidence.ts";
import { isLabel, type Label } from "../dataset/label.ts";
import { ratedAxesOf, ratingsOn } from "../dataset/ratings.ts";
import { labelsAt, readLabels } from "../labels/labels.ts";
import { type Answers, isFinished } from "../rounds/answers.ts";
import { itemsOf, type Round, roundsIn } from "../rounds/round.ts";
import { labelIn, ratersAnswers, talliesOf } from "../rounds/tally.ts";
import { datasetOf } from "../run/answers.ts";
import type { Store } from "../store/store.ts";
import type { GradingRun } from "./tabulate.ts";

export const auditsOf = async (store: Store, { id }: GradingRun): Promise<Round[]> =>
  (await roundsIn(store).all()).filter(({ purpose }) => purpose.kind === "audit" && purpose.run === id);

/**
 * Keeps a rater's answers up to the first item that they have not finished. The items are in a random order, so those
 * are a random sample. Later ones that the rater chose to answer may not be.
 */
function upToFirstGap(items: number[], answers: Answers): Answers {
  const gap = items.findIndex((item) => !isFinished(answers.get(item)));
  const counted = new Set(gap < 0 ? items : items.slice(0, gap));
  return new Map([...answers].filter(([item]) => counted.has(item)));
}

async function addAudit(store: Store, round: Round, sample: Sample): Promise<void> {
  const inOrder = (await ratersAnswers(store, round)).map((own, place) => upToFirstGap(itemsOf(round, place), own));
  for (const tally of await talliesOf(store, round, inOrder)) {
    if (!tally.answers.some(Boolean)) continue;
    const labels: [string, Label][] = [];
    const unknown: string[] = [];
    for (const [axis, { name }] of round.question.axes.entries()) {
      const label = labelIn(tally, axis);
      if (label === undefined) unknown.push(name);
      else labels.push([name, label]);
    }
    sample.set(tally.index, { labels: Object.fromEntries(labels), unknown });
  }
}

/**
 * The labels of a random sample of the graded rows: its audits', and the file's own if the user said that they are one.
 */
export async function sampleOf(store: Store, run: GradingRun): Promise<Sample> {
  const sample: Sample = new Map();
  for (const round of await auditsOf(store, run)) await addAudit(store, round, sample);
  if (!run.purpose.randomLabels) return sample;
  const dataset = await datasetOf(store, run);
  const labels = await readLabels(store, dataset);
  for (let index = 0; index < dataset.size; index++) {
    const own = labelsAt(labels, index);
    const isSplit = (axis: string): boolean =>
      !Object.hasOwn(own.labels, axis) && ratingsOn(own, axis, dataset.summary).some(isLabel);
    const unknown = ratedAxesOf(dataset.summary).filter(isSplit);
    // An audit may have settled a row on which the file's raters split.
    const counts = Object.keys(own.labels).length > 0 || (unknown.length > 0 && !sample.has(index));
    if (counts) sample.set(index, { ...own, unknown });
  }
  return sample;
}
