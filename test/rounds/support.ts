import type { z } from "zod";
import type { DatasetOptions } from "../../lib/dataset/dataset.ts";
import type { labellingRequestSchema } from "../../lib/rounds/open.ts";
import { fileOf, type Harness, unitIn } from "../support/harness.ts";

export const unlabelled = (rows: object[]) => rows.map((row) => ({ ...row, label: undefined, winner: undefined }));

export async function openRound(
  { client }: Harness,
  rows: object[],
  request: Partial<z.input<typeof labellingRequestSchema>> = {},
  options: DatasetOptions = {},
) {
  const dataset = await client.uploadDataset([fileOf(rows)], options);
  const round = await client.openRound({ dataset: dataset.id, raters: ["rater-1", "rater-2"], ...request });
  const { owner, raters } = await client.roundLinks(round.id);
  return { ...round, owner: owner.url, links: raters.map(({ url }) => url) };
}

const unescaped = (text = "") => text.replaceAll("&amp;", "&");

/** The labelling page as a browser with no script has it. It is null when there is no unit to answer. */
export async function unitAt(url: string | URL) {
  const html = await (await fetch(url)).text();
  const form = /<form.*<\/form>/s.exec(html)?.[0];
  if (!form) return null;
  const action = new URL(unescaped(/action="([^"]+)"/.exec(form)?.[1]), url);
  const seen = unescaped(/name="seen" value="([^"]*)"/.exec(form)?.[1]);
  const marks = form.match(/GOOD|POOR/g) ?? [];
  const isPair = marks.length === 2;
  const [good, poor] = isPair ? ["a", "b"] : ["pass", "fail"];
  return {
    html,
    url: action,
    number: unitIn(form),
    /** The right and the wrong answer, as the page names them. */
    right: marks[0] === "GOOD" ? good : poor,
    wrong: marks[0] === "GOOD" ? poor : good,
    send: (fields: Record<string, string>) =>
      fetch(action, { method: "POST", body: new URLSearchParams({ seen, ...fields }), redirect: "manual" }),
  };
}
export type ShownUnit = NonNullable<Awaited<ReturnType<typeof unitAt>>>;

export const SKIP = { skip: "1" };
export const rightly = ({ right }: ShownUnit) => ({ "label-0": right });
export const wronglyOn = (errs: (unit: number) => boolean) => (unit: ShownUnit) => ({
  "label-0": errs(unit.number) ? unit.wrong : unit.right,
});

/** Answers one unit after another, and gives those that were shown. */
export async function answerAll(
  url: string,
  answer: (unit: ShownUnit) => Record<string, string> = rightly,
  most = Infinity,
) {
  const shown: ShownUnit[] = [];
  for (let unit = await unitAt(url); unit && shown.length < most; unit = await unitAt(url)) {
    const { status } = await unit.send(answer(unit));
    if (status !== 303) throw new Error(`An answer got HTTP ${status}.`);
    shown.push(unit);
  }
  return shown;
}
