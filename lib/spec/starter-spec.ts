import { parse, stringify } from "yaml";
import { LIMITS } from "../base/limits.ts";
import type { DatasetSummary, Scale } from "../dataset/dataset.ts";
import type { Mapping } from "../dataset/layouts/find-mapping.ts";
import { DEFAULT_RUBRICS } from "../judge/request.ts";
import { type Spec, specSchema } from "./spec.ts";

export const SCHEMA_FILE = "judgeproof.schema.json";

type Found = Partial<Pick<Mapping, "columns" | "recorded">> & { scale?: Scale | undefined };

/** A spec with comments on what to change. Without a summary, it is for a dataset that could not yet be read. */
export function starterSpec(
  path: string,
  summary: DatasetSummary | null,
  deployments: string[],
  found: Found = {},
): string {
  const { kind, axes = ["overall"], labelledBy } = summary ?? {};
  const { columns = {}, recorded = [], scale = summary?.scale } = found;
  const options = { ...(Object.keys(columns).length > 0 && { columns }), ...(scale && { scale }) };
  const name = path.replace(/^.*[\\/]|\.\w+$/g, "") || "my-judges";
  const called = deployments.length + recorded.length > 0 ? deployments : ["my-deployment"];
  const judges = [
    ...called.map((deployment) => ({ name: deployment, deployment })),
    ...recorded.map(({ name, column }) => ({ name, recorded: { holds: "verdicts", column } })),
  ].slice(0, LIMITS.judges);
  const parts: ([comment: string, values: object] | null | undefined)[] = [
    [
      `yaml-language-server: $schema=./${SCHEMA_FILE}`,
      { name, dataset: summary && Object.keys(options).length === 0 ? path : { path, ...options } },
    ],
    ["Who or what wrote the trusted labels. Every report says it.", { labelledBy: labelledBy ?? "not stated" }],
    kind && [
      "What the judge is asked. To send your production prompt instead, give the judge `messages`.",
      { rubric: DEFAULT_RUBRICS[kind] },
    ],
    ["A judge must pass on every axis, unless `decides` lists those that count.", { axes }],
    scale && [
      "The worst score that counts as a pass. If low scores are the good ones, add `lowerIsBetter: true`.",
      { passMark: Math.min(scale.max, Math.floor((scale.min + scale.max) / 2) + 1) },
    ],
    ["Choose it before you see results. `judgeproof plan` shows what this dataset can prove.", { bar: 0.8 }],
    ["Your deployments' names. Add `price: { input, output }`, per million tokens, to see costs.", { judges }],
  ];
  return parts.flatMap((part) => (part ? `# ${part[0]}\n${stringify(part[1], { lineWidth: 0 })}` : [])).join("\n");
}

/** A starter spec as the API takes it, for the dataset with this id. */
export const specIn = (starter: string, dataset: string): Spec => specSchema.parse({ ...parse(starter), dataset });

/** The line is left as a comment, since with it a first run can give no PASS until it is confirmed. */
export function withHoldoutSuggested(starter: string, share: number | null): string {
  if (share === null) return starter;
  const lines = [
    "This file is large enough for a holdout. If you may edit the rubric or try many judges, remove the # below",
    "before your first run. Runs then see only the other units, and `judgeproof confirm` gives the verdict.",
    `holdout: ${share}`,
  ];
  return `${starter}\n${lines.map((line) => `# ${line}\n`).join("")}`;
}
