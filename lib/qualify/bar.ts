import { ceilingRate } from "../analysis/scoring/ceiling.ts";
import type { Decision } from "../analysis/scoring/decisions.ts";
import { judgedDecision, trustedDecision } from "../analysis/scoring/decisions.ts";
import { lossesBeforeStopping } from "../analysis/verdict/odds.ts";
import type { Mark } from "../analysis/verdict/scorecard.ts";
import { digest } from "../base/digest.ts";
import { datasetsIn } from "../dataset/stored.ts";
import type { Services } from "../host/services.ts";
import type { Assignment, RunRef, StopRule } from "../judging/assignment.ts";
import { rememberSet } from "../labels/labelled-sets.ts";
import { labelsAt, readLabels } from "../labels/labels.ts";
import { loadRunEvidence, registrationIn } from "../run/load-evidence.ts";
import type { Run } from "../run/run.ts";
import { isCurrent, runsIn } from "../run/run.ts";
import { barFrom, isReference, promptVersionOf } from "../spec/spec.ts";
import type { Store } from "../store/store.ts";
import { attemptsOn, candidatesOf, historyOf } from "./attempts.ts";

/** The record is only ever created, so no resume can move the bar. Without a bar, no candidate is called. */
export async function registerBar({ store, now }: Services, ref: RunRef): Promise<{ registered: boolean }> {
  const run = await runsIn(store).get(ref.run);
  if (!isCurrent(run, ref)) return { registered: false };
  if (await registrationIn(store, run.id).find("registration")) return { registered: true };
  const { spec } = run;
  const bar = barFrom(spec, null) ?? barFrom(spec, ceilingRate(await loadRunEvidence(store, run)));
  if (bar === null) return { registered: false };

  const dataset = await datasetsIn(store).get(spec.dataset);
  const prompts = new Set(spec.judges.map((judge) => promptVersionOf(spec, judge, dataset.summary)));
  const promptHash = prompts.size === 1 ? [...prompts].join() : digest([...prompts]);
  const registration = { bar, at: now().toISOString(), datasetHash: dataset.summary.hash, promptHash };
  const tried = candidatesOf(spec, dataset.summary);
  const attempt = {
    run: run.id,
    judges: tried.map(({ name }) => name),
    candidates: tried.map(({ id }) => ({ id, passed: false })),
  };
  // The set and the attempt are stored before the others are counted, so that of two runs at once, one counts the
  // other.
  await rememberSet(store, dataset);
  await attemptsOn(store, registration.datasetHash).create(run.id, { ...registration, ...attempt });
  const history = await historyOf(store, run, dataset);
  await registrationIn(store, run.id).create("registration", { registration, ...history });
  return { registered: true };
}

/**
 * Stops a candidate once it has disagreed too often to pass. The reference judge and the members of a panel are never
 * stopped, because other results depend on their answers.
 */
export async function stopRuleOf(
  store: Store,
  run: Run,
  { judge, dataset, axis }: Assignment,
): Promise<StopRule | null> {
  const { spec } = run;
  const isMember = spec.judges.some(({ vote, cascade }) => (vote ?? cascade)?.includes(judge.name));
  if (!run.stopEarly || isReference(judge, spec) || isMember) return null;
  const { registration, tries } = await registrationIn(store, run.id).get("registration");
  const standard = { bar: registration.bar, tries: tries?.find((own) => own.judge === judge.name)?.count ?? 1 };
  const labels = await readLabels(store, dataset);
  const trustedAt = (index: number): Decision | undefined => trustedDecision(labelsAt(labels, index), axis, spec);
  const design = { kind: dataset.summary.kind, orders: judge.orders.length, ownOutput: 0, isRater: false };
  return {
    allowedLosses(indexes) {
      // The texts are not read for this, so the sides that depend on their length are taken to be no obstacle.
      const marks = indexes.flatMap((index): Mark[] => {
        const trusted = trustedAt(index);
        return trusted ? [{ group: undefined, trusted, longer: "tie", hit: 1 }] : [];
      });
      return lossesBeforeStopping(marks, design, standard);
    },
    isLoss(index, answers) {
      const trusted = trustedAt(index);
      return trusted !== undefined && trusted !== judgedDecision(answers, spec);
    },
  };
}
