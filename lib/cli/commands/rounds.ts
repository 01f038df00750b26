import { basename } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { clipped, counted } from "../../base/wording.ts";
import type { Client } from "../../client/client.ts";
import { type Settlement, settlementSchema } from "../../rounds/manage.ts";
import type { Sharing } from "../../rounds/open.ts";
import type { RoundStatus } from "../../rounds/status.ts";
import { connect, isRemote } from "../connect.ts";
import { readRubric, readTask, upload, writeUserFile } from "../files.ts";
import { type Output, print, say } from "../output.ts";
import { renderRound, renderRounds } from "../views/rounds.ts";
import { scaleOf } from "./setup.ts";

type RoundOptions = Output & { hours?: number };

const sharingIn = ({ raters, each, overlap }: Sharing): Sharing => ({ raters, each, overlap });

async function showRound(client: Client, round: RoundStatus, options: RoundOptions): Promise<void> {
  print(options, { ...round, links: await client.roundLinks(round.id, options.hours) }, renderRound);
  if (!isRemote()) say("\nThe links open on this machine while `judgeproof serve` runs.");
}

export async function label(
  path: string,
  options: RoundOptions & Sharing & { spec?: string; rubric?: string; axes?: string[]; scale?: string },
): Promise<void> {
  const { spec, rubric, axes, scale } = options;
  const client = await connect();
  const given = spec === undefined ? undefined : await readTask(spec);
  const task = { ...given?.task, ...(rubric && { rubric: await readRubric(rubric) }), ...(axes && { axes }) };
  const reading = given && "options" in given.source ? given.source.options : {};
  const dataset = await upload(client, path, { ...reading, ...(scale && { scale: scaleOf(scale) }) });
  const name = clipped(basename(path), 99);
  const round = await client.openRound({ dataset: dataset.id, name, task, ...sharingIn(options) });
  const left = dataset.size - round.size;
  if (left > 0) say(`The round leaves out ${counted(left, "row")}. A larger --each takes in more.`);
  return showRound(client, round, options);
}

export async function review(run: string, options: RoundOptions & Sharing & { judge?: string }): Promise<void> {
  const client = await connect();
  return showRound(client, await client.openReview(run, { judge: options.judge, ...sharingIn(options) }), options);
}

export async function audit(grading: string, options: RoundOptions & Sharing): Promise<void> {
  const client = await connect();
  return showRound(client, await client.openAudit(grading, sharingIn(options)), options);
}

function settlementIn(text: string): Settlement {
  const [, item, labels = ""] = /^(\d+)=([^,]+(?:,[^,]+)*)$/.exec(text) ?? [];
  const given = labels.split(",").map((label) => (Number.isNaN(Number(label)) ? label : Number(label)));
  const { data } = settlementSchema.safeParse({ item: Number(item), labels: given });
  if (!data) throw new Refusal("invalid", "--settle must be like 12=pass, or with several axes 12=a,tie.");
  return data;
}

export async function rounds(
  id: string | undefined,
  options: RoundOptions & { out?: string; revoke?: string; settle?: string[] },
): Promise<void> {
  const { out, revoke, settle = [] } = options;
  const client = await connect();
  if (id === undefined) {
    if (out || revoke || settle.length > 0) throw new Refusal("invalid", "Say which round: judgeproof rounds ID");
    return print(options, await client.rounds(), renderRounds);
  }
  if (out && !/\.jsonl$/i.test(out))
    throw new Refusal("invalid", "The labels are saved as JSON Lines, so --out must end in .jsonl.");
  for (const settlement of settle.map(settlementIn)) await client.settle(id, settlement);
  if (revoke !== undefined) {
    await client.revokeLinks(id, revoke);
    say(`The links that ${revoke} had no longer work. Their answers are kept.\n`);
  }
  if (!out) return showRound(client, await client.round(id), options);
  await writeUserFile(out, await client.roundFile(id));
  print(options, { file: out }, () => `Wrote ${out}.`);
}
