import { recordRun } from "../gate/record-run.ts";
import { concludeGrading } from "../grade/result.ts";
import { isGrading } from "../grade/tabulate.ts";
import type { Services } from "../host/services.ts";
import type { Assignment, JudgeRef, RunRef } from "../judging/assignment.ts";
import { checkpoint } from "../judging/checkpoint.ts";
import { judgeWave } from "../judging/judge-wave.ts";
import { openJudge } from "../judging/open-judge.ts";
import { advanceCheck, releaseCheck } from "../monitor/advance-check.ts";
import { sendMessage } from "../notify/outbox.ts";
import { registerBar, stopRuleOf } from "../qualify/bar.ts";
import { advanceImprovement, endImprovement } from "../qualify/improve/advance.ts";
import { closeTranslation, isTranslated, nextToTranslate, translateUnit } from "../qualify/translate.ts";
import type { Ending } from "../run/activities.ts";
import { closeRun, endingOf, failRun, openRun } from "../run/activities.ts";
import { assignmentIn, narrowedToStage } from "../run/assignment.ts";
import { reportOf } from "../run/reports.ts";
import type { Run } from "../run/run.ts";
import { instanceOf, runsIn } from "../run/run.ts";
import { storeCache } from "../store/cache.ts";

const assignments = storeCache<Assignment>({ max: 256 });

/** This is where judging meets its uses. A qualification adds its rule for stopping early. */
function assignmentOf(services: Services, ref: JudgeRef): Promise<Assignment> {
  return assignments.read(services.store, `${instanceOf(ref)}/${ref.judge}`, async () => {
    const run = await runsIn(services.store).get(ref.run);
    const assignment = await assignmentIn(services, run, ref);
    return { ...assignment, stopRule: await stopRuleOf(services.store, run, assignment) };
  });
}

const assigned =
  <Ref extends JudgeRef, Result>(activity: (services: Services, ref: Ref, assignment: Assignment) => Promise<Result>) =>
  async (services: Services, ref: Ref): Promise<Result> =>
    activity(services, ref, await assignmentOf(services, ref));

async function conclude(services: Services, run: Run): Promise<Ending> {
  if (isGrading(run)) return concludeGrading(services, run);
  const report = await reportOf(services.store, run);
  await recordRun(services, run, report);
  return endingOf(report);
}

/** Each takes ids, returns a few bytes, and can be run twice with the effect of once. */
export const activities = {
  openRun,
  nextToTranslate,
  translateUnit,
  closeTranslation,
  isTranslated,
  registerBar,
  openJudge: assigned(async (services, ref: JudgeRef, assignment) => {
    const run = await runsIn(services.store).get(ref.run);
    return openJudge(services, ref, await narrowedToStage(services.store, run, assignment));
  }),
  checkpoint: assigned(checkpoint),
  judgeWave: assigned(judgeWave),
  closeRun: (services: Services, ref: RunRef) => closeRun(services, ref, conclude),
  failRun,
  advanceImprovement,
  endImprovement,
  advanceCheck,
  releaseCheck,
  sendMessage,
};
export type Activities = typeof activities;
export type ActivityName = keyof Activities;

export type Returned = { result: unknown } | { failure: string };

/** Gives a failure back as a value: one that was thrown would end the wait for the rest of its wave. */
export async function runActivity(services: Services, name: ActivityName, input: object): Promise<Returned> {
  try {
    return { result: (await activities[name](services, input as never)) ?? null };
  } catch (error) {
    const failure = (error as Error).message.slice(0, 500);
    const { run = null, judge = null, monitor = null } = input as Record<string, string | undefined>;
    services.log("error", "activity failed", { activity: name, run, judge, monitor, failure });
    return { failure };
  }
}
