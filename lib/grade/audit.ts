import { shuffle } from "simple-statistics";
import { Refusal } from "../base/refusal.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import { columnNamed } from "../judge/columns.ts";
import { openRound, type Sharing } from "../rounds/open.ts";
import { questionOf } from "../rounds/question.ts";
import { drawnIn, type Round } from "../rounds/round.ts";
import { datasetOf } from "../run/answers.ts";
import { endedGrading } from "./result.ts";
import { auditsOf } from "./sample.ts";

const UNITS_EACH = 100;

/** Opens a round on a random sample of a grading's rows. A further audit adds to the sample, and never replaces it. */
export async function openAudit(services: Services, id: string, sharing: Sharing): Promise<Round> {
  const { store } = services;
  const run = await endedGrading(store, id);
  if (run.result?.outcome !== "measured") {
    throw new Refusal("conflict", `Grading ${id} has no valid result, so there is no estimate for labels to improve.`);
  }
  const { id: dataset, size, summary } = await datasetOf(store, run);
  const earlier = await Promise.all((await auditsOf(store, run)).map((round) => drawnIn(store, round)));
  const drawn = new Set(earlier.flat());
  // The rows that have labels are stored first.
  const isSampled = (index: number): boolean => drawn.has(index) || (run.purpose.randomLabels && index < summary.units);
  const rest = [...Array(size).keys()].filter((index) => !isSampled(index));
  if (rest.length === 0) throw new Refusal("conflict", `Every row of grading ${id} has been drawn already.`);

  const { raters, overlap = 0, each = Math.max(UNITS_EACH, overlap) } = sharing;
  // The spec names the columns of the file that the judge was qualified on.
  const asQualified = questionOf(run.spec, (await datasetsIn(store).get(run.spec.dataset)).summary);
  const columns = asQualified.columns.map((column) => (column.isKept ? columnNamed(column.name, summary) : column));
  const question = { ...asQualified, columns };
  const about = { name: run.spec.name, purpose: { kind: "audit", run: id }, dataset, question } as const;
  return openRound(services, about, { raters, each, overlap }, shuffle(rest));
}
