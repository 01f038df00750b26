import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { Refusal } from "../../base/refusal.ts";
import { ApiError } from "../../client/transport.ts";
import { refuseIfUnlabelled, type Scale } from "../../dataset/dataset.ts";
import { axisNameOf } from "../../dataset/layouts/column-names.ts";
import type { Mapping } from "../../dataset/layouts/find-mapping.ts";
import { SCHEMA_FILE, specIn, starterSpec, withHoldoutSuggested } from "../../spec/starter-spec.ts";
import { connect } from "../connect.ts";
import { datasetFiles, upload, uploadSpec, writeUserFile } from "../files.ts";
import { EXIT, type ExitCode, explainError, type Output, print, say } from "../output.ts";
import { describeMapping } from "../views/dataset.ts";
import { renderRequests } from "../views/requests.ts";
import { renderPlan } from "../views/runs.ts";

export function scaleOf(text: string): Scale {
  const [, min, max] = /^(-?[\d.]+?)(?:\.\.|-)(-?[\d.]+)$/.exec(text) ?? [];
  if (!(Number(min) < Number(max))) throw new Refusal("invalid", "--scale must be like 1..5.");
  return { min: Number(min), max: Number(max) };
}

const isAboutTheFile = (error: unknown): error is Error =>
  error instanceof Refusal || (error instanceof ApiError && error.status === 400);

/** A name such as `label.tone` has a dot too, but it names an axis and is not a path. */
const isNested = ({ paths }: Mapping): boolean => paths.some(({ path }) => /^\w+[.[]/.test(path) && !axisNameOf(path));

export async function init(
  path: string,
  options: Output & { out: string; scale?: string; deployment?: string[] },
): Promise<ExitCode> {
  const { out, deployment = [] } = options;
  const scale = options.scale ? scaleOf(options.scale) : undefined;
  if (existsSync(out)) throw new Refusal("invalid", `${out} is there already. Edit it, or give another --out.`);
  const client = await connect();
  const fromSpec = relative(dirname(out), path);
  async function write(spec: string): Promise<void> {
    await writeUserFile(out, spec);
    await writeUserFile(join(dirname(out), SCHEMA_FILE), JSON.stringify(await client.specSchema(), null, 2));
  }

  const files = await datasetFiles(resolve(path));
  let mapping: Mapping = { columns: {}, recorded: [], paths: [] };
  try {
    mapping = await client.findMapping(files, { scale });
    const { columns, recorded } = mapping;
    if (isNested(mapping)) say(describeMapping(mapping));
    const { id, summary } = await upload(client, path, { scale, columns, keep: recorded.map(({ column }) => column) });
    refuseIfUnlabelled(summary);
    const starter = starterSpec(fromSpec, summary, deployment, mapping);
    const share = await client.suggestedHoldout(specIn(starter, id));
    await write(withHoldoutSuggested(starter, share));
    if (share) say("The file is large enough for a holdout, which keeps the verdict honest. See the end of the spec.");
  } catch (error) {
    if (!isAboutTheFile(error)) throw error;
    // The refusal says which lines to add to the spec, so there has to be one.
    await write(starterSpec(fromSpec, null, deployment, { ...mapping, scale }));
    explainError(error);
    say(`\nWrote ${out} all the same. Mend the file or the spec's \`dataset\`, then: judgeproof plan ${out}`);
    return EXIT.badInput;
  }
  print(options, { spec: out, ...mapping }, () => `Wrote ${out}. Edit it, then: judgeproof plan ${out}`);
  return EXIT.good;
}

export async function plan(
  specPath: string,
  options: Output & { reuse?: string; showRequest?: boolean },
): Promise<void> {
  const client = await connect();
  const spec = await uploadSpec(client, specPath);
  const planned = await client.plan(spec, { reuse: options.reuse });
  const requests = options.showRequest ? await client.firstRequests(spec) : undefined;
  print(options, { ...planned, requests }, (_, terminal) =>
    [renderPlan(planned, terminal).trimEnd(), ...(requests ? [renderRequests(requests)] : [])].join("\n\n"),
  );
}
