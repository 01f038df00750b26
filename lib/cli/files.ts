import { readdir, readFile, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { LIMITS, MB } from "../base/limits.ts";
import { Refusal } from "../base/refusal.ts";
import type { Client } from "../client/client.ts";
import type { DatasetOptions } from "../dataset/dataset.ts";
import { decodeText } from "../dataset/formats/decode.ts";
import { isArchiveFile } from "../dataset/layouts/archives.ts";
import type { Dataset } from "../dataset/stored.ts";
import type { DatasetFile } from "../dataset/table.ts";
import { judgeSpecsOf, type Spec } from "../spec/spec.ts";
import { parseMessagesFile, parseSpecFile, type SpecFile } from "../spec/spec-file.ts";
import { say } from "./output.ts";
import { describeDataset } from "./views/dataset.ts";

/** Turns a file system's error into a refusal, with the system's description in place of its code. */
function refuse({ errno = 0, path, message }: NodeJS.ErrnoException): never {
  const [, description] = getSystemErrorMap().get(errno) ?? [];
  throw new Refusal("invalid", description && path ? `${path}: ${description}.` : message);
}

export async function readUserFile(path: string, mostBytes: number): Promise<Buffer> {
  const { size } = await stat(path).catch(refuse);
  if (size > mostBytes) throw new Refusal("too-large", `${path} is over ${mostBytes / MB} MB.`);
  return readFile(path).catch(refuse);
}

export async function writeUserFile(path: string, content: string | Uint8Array): Promise<void> {
  await writeFile(path, content).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") refuse(error);
    throw new Refusal("invalid", `${path} cannot be written, because there is no folder ${dirname(path)}.`);
  });
}

export const readRubric = async (path: string): Promise<string> =>
  [...decodeText({ name: path, bytes: await readUserFile(path, LIMITS.specBytes) })].join("");

type Judges = Pick<Spec, "reference" | "judges">;

/** A spec file, with the messages that it names by path read in. A server is never given a path to read. */
export async function readSpec(path: string): Promise<Omit<SpecFile, keyof Judges> & Judges> {
  if (/\.(csv|tsv|xlsx|jsonl)$/i.test(path)) {
    throw new Refusal("invalid", `${path} is a dataset, not a spec. To write one: judgeproof init ${path}`);
  }
  async function withMessages({ messages, ...judge }: SpecFile["judges"][number]): Promise<Spec["judges"][number]> {
    if (typeof messages !== "string") return { ...judge, messages };
    const bytes = await readUserFile(resolve(dirname(path), messages), LIMITS.specBytes);
    return { ...judge, messages: parseMessagesFile(messages, bytes) };
  }
  const { reference, judges, ...rest } = parseSpecFile(await readUserFile(path, LIMITS.specBytes));
  return {
    ...rest,
    reference: reference && (await withMessages(reference)),
    judges: await Promise.all(judges.map(withMessages)),
  };
}

/** One file, or the archives in a folder. */
export async function datasetFiles(path: string): Promise<DatasetFile[]> {
  const isFolder = (await stat(path).catch(refuse)).isDirectory();
  const inside = isFolder ? (await readdir(path, { recursive: true })).filter((name) => isArchiveFile({ name })) : [""];
  const read = async (name: string): Promise<DatasetFile> => ({
    name: join(basename(path), name).replaceAll("\\", "/"),
    bytes: await readUserFile(join(path, name), LIMITS.datasetBytes),
  });
  return Promise.all(inside.sort().map(read));
}

export async function upload(client: Client, path: string, options: DatasetOptions, like?: string): Promise<Dataset> {
  const dataset = await client.uploadDataset(await datasetFiles(resolve(path)), options, like);
  say(describeDataset(basename(path), dataset.summary));
  return dataset;
}

/** Where a spec file's dataset is: in a file, with how to read it, or in a round of labelling. */
export type DatasetSource = { path: string; options: DatasetOptions } | { round: string };

export async function readTask(specPath: string): Promise<{ task: Omit<Spec, "dataset">; source: DatasetSource }> {
  const { $schema, dataset, ...task } = await readSpec(specPath);
  if (typeof dataset !== "string" && "round" in dataset) return { task, source: dataset };
  const { path, ...options } = typeof dataset === "string" ? { path: dataset, keep: undefined } : dataset;
  const recorded = judgeSpecsOf(task).flatMap(({ recorded }) => [recorded?.column, recorded?.swapped]);
  const keep = [...new Set([...(options.keep ?? []), ...recorded.filter((column) => column !== undefined)])];
  return { task, source: { path: resolve(dirname(specPath), path), options: { ...options, keep } } };
}

export async function storedDataset(client: Client, source: DatasetSource): Promise<Dataset> {
  if ("path" in source) return upload(client, source.path, source.options);
  const dataset = await client.roundVersion(source.round);
  if (dataset.summary.units === 0) {
    throw new Refusal(
      "invalid",
      `Round ${source.round} has no labels yet. To see its progress: judgeproof rounds ${source.round}`,
    );
  }
  say(describeDataset(`Round ${source.round}`, dataset.summary));
  return dataset;
}

/** Uploads a spec file's dataset, and gives the spec as the API takes it. */
export async function uploadSpec(client: Client, specPath: string): Promise<Spec> {
  const { task, source } = await readTask(specPath);
  return { ...task, dataset: (await storedDataset(client, source)).id };
}
