import { counted, listed, percent, range } from "../../base/wording.ts";
import { decidingAxes, mainAxis } from "../../spec/spec.ts";
import { differenceOf } from "../../stats/corrected-rate.ts";
import { count } from "../../stats/share.ts";
import type { GradedAxis, Grading } from "../schema/grading.ts";
import { costOfAll } from "../scoring/work.ts";
import { byErrorRates, gradedAxis, rowsOn } from "./estimates.ts";
import type { GradingEvidence } from "./evidence.ts";
import { newModelsIn } from "./evidence.ts";

function passOf(evidence: GradingEvidence): Grading["pass"] {
  const models = newModelsIn(evidence);
  if (models.length === 0) return evidence.qualified.pass;
  return { holds: false, reason: `It was served by ${listed(models)}, and was qualified on another model.` };
}

function answerOnPairs({ n, judged, estimate, whyNoEstimate }: GradedAxis): string {
  const { rate, interval } = estimate ?? judged ?? { rate: 0.5, interval: [0, 1] };
  const answer =
    interval[0] > 0.5 ? "b is better than a" : interval[1] < 0.5 ? "b is worse than a" : "b cannot be told from a";
  const wins = `${percent(rate)} of the ${counted(n, "pair")} (${range(interval)}), with a tie as half a win`;
  return estimate
    ? `Response ${answer}: it wins an estimated ${wins}. The judge's own figure is ${percent(judged?.rate)}.`
    : `By the judge's own verdicts, ${answer}: it wins ${wins}. That figure includes the judge's errors. ${whyNoEstimate}`;
}

function answerOnRate({ n, judged, estimate, whyNoEstimate }: GradedAxis): string {
  const rows = counted(n, "response");
  return estimate
    ? `An estimated ${percent(estimate.rate)} of the ${rows} pass (${range(estimate.interval)}). ` +
        `The judge itself passed ${percent(judged?.rate)}.`
    : `The judge passed ${percent(judged?.rate)} of the ${rows}. That figure includes its errors. ${whyNoEstimate}`;
}

function headlineOf(evidence: GradingEvidence, main: GradedAxis, { holds }: Grading["pass"]): string {
  const { purpose, withheld, spec, dataset } = evidence;
  const caution = holds ? [] : [`${purpose.judge} holds no PASS.`];
  if (withheld) return [...caution, "This grading has no result.", withheld].join(" ");
  const answer = dataset.summary.kind === "pairwise" ? answerOnPairs(main) : answerOnRate(main);
  return [...caution, ...(spec.axes.length > 1 ? [`This is about ${main.axis}.`] : []), answer].join(" ");
}

const unreadIn = ({ summary, size }: GradingEvidence["dataset"]): number => summary.units + summary.unlabelled - size;

/** The judge's own rate never passes a check, because its interval says nothing of the judge's errors. */
function checkOf(threshold: number, deciding: GradedAxis[], unread: number): Grading["check"] {
  const lowerEnd = ({ estimate }: GradedAxis): number => estimate?.interval[0] ?? -1;
  const [weakest] = deciding.toSorted((one, other) => lowerEnd(one) - lowerEnd(other));
  const where = deciding.length > 1 ? ` on ${weakest?.axis}` : "";
  if (!weakest?.estimate) {
    return { threshold, passed: false, reason: `There is no estimate${where} to hold against ${percent(threshold)}.` };
  }
  // A row with no response may be where the graded system broke down, so the interval allows for any outcome on it.
  const read = weakest.n / (weakest.n + unread);
  const [lower, upper] = [read * weakest.estimate.interval[0], 1 - read * (1 - weakest.estimate.interval[1])];
  const relation = lower >= threshold ? "clears" : upper < threshold ? "is below" : "does not wholly clear";
  const reason = `The interval${where}, ${range([lower, upper])}, ${relation} the threshold of ${percent(threshold)}.`;
  const allowance = unread > 0 ? ` It allows for the ${counted(unread, "row")} that could not be read.` : "";
  return { threshold, passed: lower >= threshold, reason: reason + allowance };
}

function warningsOf(evidence: GradingEvidence, main: GradedAxis): string[] {
  const { rows, dataset, sample, withheld } = evidence;
  if (withheld) return [];
  const { units } = dataset.summary;
  const unread = unreadIn(dataset);
  const own = count(rows, ({ isOwnOutput }) => isOwnOutput === true);
  const unknown = count([...sample.values()], (row) => Boolean(row.unknown?.length));
  const isSampled = main.estimate?.method === "sample";
  const carriedOver = isSampled && byErrorRates(rowsOn(evidence, main.axis), evidence, main.axis);
  const shift = main.estimate && typeof carriedOver === "object" && differenceOf(carriedOver, main.estimate).interval;
  return [
    unread > 0 && `${counted(unread, "row")} of the file could not be read, and no rate includes them.`,
    main.missed > 0 && `${counted(main.missed, "row")} got no verdict. The judge's own rate leaves them out.`,
    own > 0 && `The judge's own model wrote ${counted(own, "row")}, and judges tend to favour their own answers.`,
    unknown > 0 &&
      `The sample has ${counted(unknown, "row")} that its raters skipped or split on. The interval allows for any label on those, so settling them narrows it.`,
    units > 0 &&
      !evidence.purpose.randomLabels &&
      `The file's ${counted(units, "label")} went unused. If those rows were picked at random, grade it with --random-labels.`,
    shift &&
      (shift[0] > 0 || shift[1] < 0) &&
      "The random labels contradict the judge's error rates from its qualification, so it errs differently on these rows.",
  ].filter((warning) => typeof warning === "string");
}

/** A pure function of the evidence, as a run's report is. */
export function buildGrading(evidence: GradingEvidence): Grading {
  const { id, createdAt, purpose, spec, dataset, withheld, members } = evidence;
  const main = gradedAxis(evidence, mainAxis(spec));
  const axes = [main, ...spec.axes.filter((axis) => axis !== main.axis).map((axis) => gradedAxis(evidence, axis))];
  const deciding = axes.filter(({ axis }) => decidingAxes(spec).includes(axis));
  const pass = passOf(evidence);
  return {
    id,
    name: spec.name,
    createdAt,
    purpose,
    kind: dataset.summary.kind,
    outcome: withheld ? "no-result" : "measured",
    headline: headlineOf(evidence, main, pass),
    pass,
    ...main,
    axes,
    check: purpose.threshold === undefined ? null : checkOf(purpose.threshold, deciding, unreadIn(dataset)),
    warnings: warningsOf(evidence, main),
    escalated: spec.judges[0]?.cascade ? evidence.escalated : null,
    members,
    cost: costOfAll(members, withheld ? 0 : dataset.size),
  };
}
