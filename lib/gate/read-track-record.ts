import type { Conclusion } from "../analysis/schema/judge.ts";
import { withoutDeciding } from "../analysis/scoring/validity.ts";
import { decide, worstOf } from "../analysis/verdict/decide.ts";
import { bestCase } from "../analysis/verdict/scorecard.ts";
import { judgeFrom } from "../judge/judge.ts";
import type { TrackEntry, TrackedResult } from "../run/track-record.ts";
import type { Spec } from "../spec/spec.ts";
import { barFrom, briefOf } from "../spec/spec.ts";
import { criticalValue, wilson } from "../stats/intervals.ts";
import { intervalOf } from "../stats/rate.ts";
import { count } from "../stats/share.ts";

/** What the gate is asked. */
export interface GateQuery {
  spec: Omit<Spec, "dataset">;
  /**
   * Of the deployment whose track record is read. Null when the connection is not set up, and then any endpoint counts.
   */
  endpoint: string | null;
  /**
   * Whether the judge with this identity is the one that is asked about. An identity depends on the kind of dataset.
   */
  isOurs(id: string, dataset: TrackedResult["dataset"]): boolean;
  isOnTask(result: TrackedResult): boolean;
}

type Resulted = TrackEntry & { result: TrackedResult };

/** A result, read against the bar of the spec that asks. */
export interface ReadResult {
  entry: Resulted;
  conclusion: Conclusion;
}

/** A run that is stopped at a bad moment looks worse than it is, so its figure is given a wide margin. */
const STOPPED_TAIL = 0.0005;

const isHere = ({ endpoint }: TrackEntry, query: GateQuery): boolean =>
  endpoint === null || query.endpoint === null || endpoint === query.endpoint;

/** Null when the result has no ceiling of the kind that the spec's bar is a fraction of. */
function barFor({ spec }: GateQuery, { ceilingOf, dataset }: TrackedResult, ceiling: number | null): number | null {
  const source = spec.reference ? judgeFrom(spec.reference, briefOf(spec, dataset)).id : "raters";
  return barFrom(spec, source === ceilingOf ? ceiling : null);
}

/** Null when the run could not have qualified any judge at that bar, and so is no evidence. */
function read(result: TrackedResult, query: GateQuery, furtherTries = 0): Conclusion | null {
  const axes: (Conclusion & { axis: string })[] = [];
  for (const { axis, scorecard, ceiling, bar: own } of result.axes) {
    const bar = barFor(query, result, ceiling);
    if (bar === null)
      return withoutDeciding("INCOMPLETE", "It was not measured against the ceiling that the spec's bar names.");
    if (!scorecard) {
      // That a judge could not reach one bar says nothing about a lower one, unless its answers were far below that
      // too.
      const { hits = 0, n = 0 } = result.partial ?? {};
      const isRuledOut = bar >= (own ?? 1) || wilson(hits / n, n, criticalValue(null, STOPPED_TAIL))[1] < bar;
      return isRuledOut ? withoutDeciding("CANNOT_PASS", "It was stopped early.") : null;
    }
    const standard = { bar, tries: result.tries + furtherTries };
    if (decide(bestCase(scorecard), standard).verdict !== "PASS") return null;
    axes.push({ axis, ...decide(scorecard, standard) });
  }
  return worstOf(axes);
}

/** The judge's latest qualification on each task that fits the query. The one with the newest judgments is first. */
export function latestOnEachTask(entries: TrackEntry[], query: GateQuery): ReadResult[] {
  const qualifications = entries
    .filter((entry): entry is Resulted => entry.result?.qualifies === true && isHere(entry, query))
    .filter(({ judge, result }) => query.isOnTask(result) && query.isOurs(judge, result.dataset))
    .sort((one, other) => other.result.from - one.result.from || other.position - one.position);
  // A run that passed a lower bar was not counted as a try. At the bar that is asked about, it was one.
  const passedOwnBar = ({ axes, tries }: TrackedResult): boolean =>
    axes.every(
      ({ scorecard, bar }) => scorecard && bar !== null && decide(scorecard, { bar, tries }).verdict === "PASS",
    );
  const uncounted = qualifications.filter(
    ({ result }) => passedOwnBar(result) && read(result, query)?.verdict !== "PASS",
  );
  const latest = new Map<string, ReadResult>();
  for (const entry of qualifications) {
    if (latest.has(entry.result.task)) continue;
    const furtherTries = count(
      uncounted,
      ({ position, result }) => position < entry.position && result.task === entry.result.task,
    );
    const conclusion = read(entry.result, query, furtherTries);
    if (conclusion) latest.set(entry.result.task, { entry, conclusion });
  }
  return [...latest.values()];
}

/** A router may show any of its models to one call, so it has changed only when a whole run meets none of them. */
function otherModel({ servedModels: known }: Resulted, { servedModels: seen, runs }: TrackEntry): string | undefined {
  const [other] = seen.filter((model) => !known.includes(model));
  if (known.length < 2) return known.length === 1 ? other : undefined;
  return runs.length > 0 && !seen.some((model) => known.includes(model)) ? other : undefined;
}

/** Whether this is the run that passed, at an earlier stop, or one that its judgments came through. */
const isAncestor = ({ position, runs }: TrackEntry, pass: Resulted): boolean =>
  position <= pass.position && pass.runs.includes(runs[0] ?? "");

/** Whether, on some axis, the whole interval of the later agreement is below that of the earlier one. */
function hasFallen(before: TrackedResult, later: TrackedResult): boolean {
  return later.axes.some(({ axis, scorecard }) => {
    const earlier = before.axes.find((own) => own.axis === axis)?.scorecard;
    return earlier && scorecard && intervalOf(scorecard.overall)[1] < intervalOf(earlier.overall)[0];
  });
}

/** A panel's member need not reach the bar by itself, so it is held to how it did in the run that the panel passed. */
function fallOfMember(
  later: TrackEntry,
  pass: Resulted,
  entries: TrackEntry[],
  alike: Set<string>,
): string | undefined {
  const { result, judge } = later;
  if (!pass.result.members?.includes(judge) || !result?.isFresh || !alike.has(result.dataset.hash)) return undefined;
  const before = entries.find(
    (entry) => entry.result && entry.judge === judge && entry.runs[0] === pass.runs[0],
  )?.result;
  return before && hasFallen(before, result) ? "measured a fall in one of its members." : undefined;
}

function whatItShows(later: TrackEntry, pass: Resulted, query: GateQuery, alike: Set<string>): string | undefined {
  const { result } = later;
  if (later.isGone) return "found that its deployment is gone.";
  const model = result?.isFresh === false ? undefined : otherModel(pass, later);
  if (model) return `was served by another model, ${model}.`;
  if (later.objection && pass.result.members?.includes(later.judge)) return later.objection;
  if (later.judge !== pass.judge) return undefined;
  if (later.objection) return later.objection;
  if (!result?.isFresh || !alike.has(result.dataset.hash) || isAncestor(later, pass)) return undefined;
  // A repeat or a check has no ceiling of its own. One that is merely UNDERPOWERED is what a pass near the bar gives.
  const axes = result.axes.map((own) => ({
    ...own,
    ceiling: pass.result.axes.find(({ axis }) => axis === own.axis)?.ceiling ?? null,
  }));
  const conclusion = read({ ...result, axes, ceilingOf: pass.result.ceilingOf }, query);
  // On units that are only mostly the same, it takes a FAIL too.
  const isRequalified = result.qualifies && result.task === pass.result.task;
  const speaks =
    conclusion &&
    (isRequalified ? conclusion.verdict !== "PASS" : ["FAIL", "CANNOT_PASS"].includes(conclusion.verdict));
  return speaks ? `gave ${conclusion.verdict}. ${conclusion.reason}` : undefined;
}

/**
 * The first thing stored since the pass's oldest judgment that speaks against it, as the end of a sentence. `alike` has
 * the hashes of the datasets that count as the same units.
 */
export function objectionTo(
  pass: Resulted,
  entries: TrackEntry[],
  query: GateQuery,
  alike: Set<string>,
): string | undefined {
  // A pass that made calls of its own has shown that the trouble which its earlier stops met is over.
  const isOver = (entry: TrackEntry): boolean => entry === pass || (pass.result.isFresh && isAncestor(entry, pass));
  const later = entries.filter((entry) => entry.position > pass.result.from && isHere(entry, query) && !isOver(entry));
  const onHoldout = pass.result.dataset.part ? " With a holdout, that takes: judgeproof confirm RUN JUDGE" : "";
  for (const entry of later.toSorted((one, other) => one.position - other.position)) {
    const shown = whatItShows(entry, pass, query, alike) ?? fallOfMember(entry, pass, entries, alike);
    if (shown) return `${entry.source} then ${shown} Qualify the judge again, without reusing judgments.${onHoldout}`;
  }
  return undefined;
}
