import { z } from "zod";
import { entry } from "../base/json.ts";
import type { Setup } from "../model/deployment.ts";
import { setupSchema } from "../model/deployment.ts";
import type { Judge, JudgeSpec, SingleJudge } from "./judge.ts";

/** The judges that are asked together, stage by stage. A judge that is no panel is its own only stage. */
export function stagesOf(judge: Judge): SingleJudge[][] {
  if (judge.kind !== "panel") return [[judge]];
  return judge.rule === "vote" ? [judge.members.flatMap(singlesIn)] : judge.members.map(singlesIn);
}

/** The judges that answer for this one, each once: a panel's members and theirs, or else the judge itself. */
export function singlesIn(judge: Judge): SingleJudge[] {
  if (judge.kind !== "panel") return [judge];
  return [...new Map(judge.members.flatMap(singlesIn).map((single) => [single.name, single])).values()];
}

/** The specs that a judge needs in order to be run by itself: its own, and then its members'. */
export function withMembers(judge: JudgeSpec, all: JudgeSpec[]): JudgeSpec[] {
  const needed = new Set([judge]);
  for (const { vote, cascade } of needed) {
    for (const member of all) if ((vote ?? cascade)?.includes(member.name)) needed.add(member);
  }
  return [...needed];
}

export const judgeSetupSchema = setupSchema.extend({
  members: z
    .record(z.string(), setupSchema)
    .optional()
    .describe("For a panel: that of each single judge, by its name."),
});
export type JudgeSetup = z.infer<typeof judgeSetupSchema>;

/** What the probes found of a judge. For a panel it names each member's model, and is null if one was not reached. */
export function joinedSetup(judge: Judge, probed: (single: SingleJudge) => Setup | null): JudgeSetup | null {
  if (judge.kind !== "panel") return probed(judge);
  const members: [string, Setup][] = [];
  for (const single of singlesIn(judge)) {
    const setup = probed(single);
    if (!setup) return null;
    members.push([single.name, setup]);
  }
  const [[, first] = []] = members;
  const servedModel = members.map(([, setup]) => setup.servedModel ?? "an unnamed model").join(" + ");
  return first ? { ...first, servedModel, quirks: [], members: Object.fromEntries(members) } : null;
}

/** One single judge's part of a judge's setup. */
export const setupOf = (setup: JudgeSetup | null | undefined, { name }: Pick<Judge, "name">): Setup | null =>
  (setup?.members ? entry(setup.members, name) : setup) ?? null;
