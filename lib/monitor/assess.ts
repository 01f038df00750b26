import { missesOf } from "../analysis/scoring/misses.ts";
import type { ScoredJudge } from "../analysis/scoring/score-judge.ts";
import { scoreJudge } from "../analysis/scoring/score-judge.ts";
import { counted, percent, points } from "../base/wording.ts";
import type { Setup } from "../model/deployment.ts";
import { loadRunEvidence } from "../run/load-evidence.ts";
import type { Run } from "../run/run.ts";
import { runsIn } from "../run/run.ts";
import type { Store } from "../store/store.ts";
import { type AxisDrift, hasDropped, hasMoved, type Movement, measureDrift, type Observation } from "./drift.ts";
import type { Check, Frozen } from "./monitor.ts";
import { watchedJudge } from "./monitor.ts";

/** What one of a monitor's runs showed. */
export interface Measurement {
  /** Why it has no valid result; null when it has one. */
  fault: string | null;
  /** Null when the deployment could not be reached. */
  setup: Setup | null;
  promptVersion: string | null;
  axes: Map<string, Observation[]>;
}

export type Assessment = Pick<Check, "summary" | "notes" | "axes"> & {
  status: "stable" | "alarm" | "invalid";
  /** Some rate fell by the threshold, so one run is not enough. */
  dropped: boolean;
};

/** Misses inside the guards' limits can still hide the very units that changed. */
const LEAST_COVERAGE = 0.9;

const invalid = (summary: string): Assessment => ({ status: "invalid", summary, notes: [], axes: {}, dropped: false });

const fall = (what: string, { baseline, current }: Movement): string =>
  `${what} fell ${points(baseline - current)}, from ${percent(baseline)} to ${percent(current)}`;

function movements(axis: string, drift: AxisDrift): [string, Movement][] {
  const failSide: [string, Movement][] = drift.failSide ? [[`The fail-side rate on ${axis}`, drift.failSide]] : [];
  return [[`Agreement on ${axis}`, drift], ...failSide];
}

/** The token cap is left out: it follows how long the probe happened to reason. */
export function changesBetween(before: Setup, after: Setup): string[] {
  const changes = (["dialect", "temperature", "responseFormat"] as const).flatMap((name) => {
    const [old, fresh] = [before, after].map(({ parameters }) => parameters[name] ?? "unset");
    return old === fresh ? [] : `The deployment's ${name} changed from ${old} to ${fresh}.`;
  });
  if (before.servedModel === after.servedModel) return changes;
  return [`The served model changed from ${before.servedModel} to ${after.servedModel}.`, ...changes];
}

function notesOn(axis: string, drift: AxisDrift): string[] {
  const withinNoise = movements(axis, drift).filter(([, { dropped, moved }]) => dropped && !moved);
  return [
    ...withinNoise.map(([what, movement]) => `${fall(what, movement)}, which is within its run-to-run noise.`),
    ...(drift.churned && !hasMoved(drift) ? [`${counted(drift.flips.length, "unit")} flipped on ${axis}.`] : []),
  ];
}

/** Judges each axis by itself: nothing is averaged across them. */
export function assess({ spec, threshold }: Frozen, baseline: Measurement[], current: Measurement[]): Assessment {
  const fault = current.find((run) => run.fault !== null)?.fault;
  if (fault) return invalid(`There is no valid result. ${fault}`);

  const axes: [string, AxisDrift][] = [];
  for (const axis of spec.axes) {
    const observed = (runs: Measurement[]): Observation[][] => runs.map((run) => run.axes.get(axis) ?? []);
    const drift = measureDrift(observed(baseline), observed(current), { threshold, axes: spec.axes.length });
    if (!drift || drift.coverage < LEAST_COVERAGE) {
      const share = percent(drift?.coverage ?? 0);
      return invalid(
        `There is no valid result. Only ${share} of the baseline's units, or of its fails, were scored on ${axis}.`,
      );
    }
    axes.push([axis, drift]);
  }

  const falls = axes.flatMap(([axis, drift]) => movements(axis, drift)).filter(([, { moved }]) => moved);
  const [before, after] = [baseline.at(-1)?.setup, current.at(-1)?.setup];
  const isReworded = baseline.at(-1)?.promptVersion !== current.at(-1)?.promptVersion;
  const rates = axes.map(
    ([axis, { baseline, current }]) => `${percent(current)} on ${axis} (baseline ${percent(baseline)})`,
  );
  return {
    status: falls.length > 0 ? "alarm" : "stable",
    summary:
      falls.map(([what, movement]) => `${fall(what, movement)}.`).join(" ") || `Agreement is ${rates.join(", ")}.`,
    notes: [
      ...(isReworded ? ["The prompt is not the baseline's: it was edited, or judgeproof rewords it."] : []),
      ...(before && after ? changesBetween(before, after) : []),
      ...axes.flatMap((entry) => notesOn(...entry)),
    ],
    axes: Object.fromEntries(axes),
    dropped: axes.some(([, drift]) => hasDropped(drift)),
  };
}

/** Reads one of a monitor's runs, which has that monitor's judge alone. */
export async function measure(store: Store, id: string): Promise<Measurement> {
  const run = await runsIn(store).get(id);
  const judge = await scoreWatched(store, run);
  const { setup, halt } = judge.evidence;
  const { withheld } = judge.main;
  return {
    fault: withheld && [run.failure ?? withheld.reason, ...missesOf(judge).map(({ advice }) => advice)].join(" "),
    setup: halt?.reason === "unreachable" ? null : setup,
    promptVersion: judge.judgments[0]?.promptVersion ?? null,
    axes: new Map(
      judge.axes.map(({ axis, scored }) => [
        axis,
        scored.map(({ unit, trusted, judged }) => ({ unit: unit.id, trusted, judged })),
      ]),
    ),
  };
}

export const scoreWatched = async (store: Store, run: Run): Promise<ScoredJudge> =>
  scoreJudge(await loadRunEvidence(store, run), await watchedJudge(store, run.spec));
