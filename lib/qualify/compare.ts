import { z } from "zod";
import { compareJudges } from "../analysis/comparison/compare.ts";
import type { Evidence } from "../analysis/evidence.ts";
import type { Comparison } from "../analysis/schema/comparison.ts";
import { Refusal } from "../base/refusal.ts";
import { loadEvidence } from "../run/load-evidence.ts";
import { endedRun } from "../run/reports.ts";
import { idSchema } from "../store/ids.ts";
import type { Store } from "../store/store.ts";

const sideSchema = z.strictObject({
  run: idSchema,
  judge: z.string().optional().describe("May be left out where the run has one candidate."),
});
export const compareRequestSchema = z.strictObject({ before: sideSchema, after: sideSchema });
export type CompareRequest = z.infer<typeof compareRequestSchema>;

function judgeOf({ spec: { judges } }: Evidence, named: string | undefined, side: string): string {
  const name = named ?? (judges.length === 1 ? judges[0]?.name : undefined);
  if (name !== undefined) return name;
  const message = `must be one of: ${judges.map((judge) => judge.name).join(", ")}`;
  throw new Refusal("invalid", "The run has several judges.", [{ field: `${side}.judge`, message }]);
}

export async function compare(store: Store, { before, after }: CompareRequest): Promise<Comparison> {
  const earlier = await loadEvidence(store, await endedRun(store, before.run));
  const later = after.run === before.run ? earlier : await loadEvidence(store, await endedRun(store, after.run));
  return compareJudges(
    { evidence: earlier, judge: judgeOf(earlier, before.judge, "before") },
    { evidence: later, judge: judgeOf(later, after.judge, "after") },
  );
}
