import type { z } from "zod";
import type { gradingRequestSchema } from "../../lib/grade/start.ts";
import { fileOf, type Harness } from "../support/harness.ts";

/** Rows numbered from 1,000, so that none is a qualification's. `isGood` says which are truly passes. */
export const fresh = (count: number, isGood: (row: number) => boolean, more: (row: number) => object = () => ({})) =>
  Array.from({ length: count }, (_, i) => ({
    prompt: `Question ${1000 + i}`,
    response: `${isGood(i) ? "GOOD" : "POOR"} ${i}`,
    ...more(i),
  }));

export const unlabelled = (rows: object[]) => rows.map(({ winner, label, ...row }: Record<string, unknown>) => row);

type Request = Partial<z.input<typeof gradingRequestSchema>>;

export async function startGrading(
  { client }: Harness,
  run: string,
  judge: string,
  rows: object[],
  request: Request = {},
) {
  const dataset = await client.uploadDataset([fileOf(rows)], {}, (await client.run(run)).dataset);
  return client.startGrading({ judge: { run, judge }, dataset: dataset.id, ...request });
}

export async function gradingOf({ client }: Harness, { id }: { id: string }) {
  await client.waitForRun(id);
  return client.grading(id);
}

export const grade = async (...given: Parameters<typeof startGrading>) =>
  gradingOf(given[0], await startGrading(...given));

export const called = (...names: string[]) => names.map((name) => ({ name, deployment: name }));

/** Freezes a judge as the monitor "live". */
export async function watch({ client }: Harness, run: string, name: string) {
  await client.waitForCheck(await client.freeze({ run, judge: name, name: "live" }));
}
