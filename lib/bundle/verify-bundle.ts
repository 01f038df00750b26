import { z } from "zod";
import { buildReport } from "../analysis/build-report.ts";
import type { Evidence } from "../analysis/evidence.ts";
import { sha256 } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { VERSION } from "../base/version.ts";
import { clipped, opening } from "../base/wording.ts";
import { withTodaysFormat } from "../migration/bundle.ts";
import { total } from "../stats/share.ts";
import { inconsistencies } from "./consistency.ts";
import { writeDocuments } from "./datasheet.ts";
import {
  allowForMethod,
  type Change,
  changeSchema,
  compareDocuments,
  compareReports,
  type Difference,
} from "./differences.ts";
import { damaged, readEvidence, readJson, runsOf, textOf } from "./evidence-files.ts";
import { BUNDLE_FORMAT, type Files, MANIFEST, type Manifest, manifestSchema, REPORT } from "./manifest.ts";
import { unpack } from "./zip.ts";

const MOST_LISTED = 1000;
const LONGEST_VALUE = 1000;
/**
 * The files of a bundle besides its units and judgments. Any other is reported, or it would seem to have been verified.
 */
const OTHER_FILES =
  /^(?:(?:controls\/\d+\/)?(?:spec|run)\.json|(?:manifest|report)\.json|(?:datasheet|quirks|report)\.md)$/;

export const verificationSchema = z.object({
  verified: z.boolean().describe("No value differs from what was derived again."),
  run: z.string(),
  release: z.string().describe("The release of judgeproof that wrote the bundle, by its own account."),
  sha256: z
    .string()
    .describe("The hash of the zip. Compare it with one that you got from the sender by another route."),
  units: z.int(),
  judgments: z.int().describe("The stored judgments, with those of the controls."),
  movedCount: z.int(),
  moved: z.array(changeSchema).describe("The first thousand."),
  byMethod: z
    .array(changeSchema)
    .describe("Verdicts and figures that differ because the method has changed. Go by the new ones."),
  reworded: z
    .array(changeSchema)
    .describe("What another release worded differently. That text was not checked, so go by the new one."),
});
export type Verification = z.infer<typeof verificationSchema>;

/** Derives the bundle's reports again from its units and judgments. Throws a `Refusal` if it cannot be read. */
export function verifyBundle(bytes: Uint8Array): Verification {
  const files = unpack(bytes);
  const manifest = readManifest(files);
  const { evidence, counts } = readEvidence(withTodaysFormat(files, manifest.formatVersion));
  const miscounted = [...counts].filter(([, { stated, held }]) => stated !== held);
  const differences: Difference[] = [
    ...changedFiles(files, manifest),
    ...miscounted.map(([file, { stated, held }]) => ({ file, path: "lines", old: stated, new: held })),
    ...derivedAgain(files, manifest, evidence),
    ...[...files.keys()]
      .filter((file) => !counts.has(file) && !OTHER_FILES.test(file))
      .map((file) => ({ file, path: "", old: "a file that no bundle has", new: null })),
  ];
  const moved = differences.filter(({ excuse }) => !excuse);
  const judges = runsOf(evidence).flatMap(({ run }) => run.judges);
  return {
    verified: moved.length === 0,
    run: evidence.id,
    release: manifest.release,
    sha256: sha256(bytes),
    units: evidence.units.length,
    judgments: total(judges, ({ judgments }) => judgments.length),
    movedCount: moved.length,
    moved: firstOf(moved),
    byMethod: firstOf(differences.filter(({ excuse }) => excuse === "method").sort(verdictsFirst)),
    reworded: firstOf(differences.filter(({ excuse }) => excuse === "wording")),
  };
}

function readManifest(files: Files): Manifest {
  if (!files.has(MANIFEST)) {
    throw new Refusal("invalid", `This zip has no ${MANIFEST} at its top. Give the file that judgeproof export wrote.`);
  }
  const { formatVersion } = readJson(files, MANIFEST, z.object({ formatVersion: z.int() }));
  if (formatVersion > BUNDLE_FORMAT) {
    throw new Refusal("invalid", `This bundle has format ${formatVersion}. Upgrade judgeproof to verify it.`);
  }
  return readJson(files, MANIFEST, manifestSchema);
}

function changedFiles(files: Files, manifest: Manifest): Change[] {
  const stated = new Map(Object.entries(manifest.files));
  const paths = new Set([...stated.keys(), ...files.keys()].filter((path) => path !== MANIFEST));
  return [...paths].flatMap((file) => {
    const text = files.get(file);
    const [old, now] = [stated.get(file) ?? null, text === undefined ? null : sha256(text)];
    return old === now ? [] : [{ file, path: "sha256", old, new: now }];
  });
}

function derivedAgain(files: Files, { release, checks }: Manifest, evidence: Evidence): Difference[] {
  const sameRelease = release === VERSION;
  const { report, documents, contradictions } = analyse(evidence, checks);
  const stored = readJson(files, REPORT, z.looseObject({}));
  const inReport = compareReports(stored, report, sameRelease);
  return [
    ...contradictions,
    ...(sameRelease ? inReport : allowForMethod(inReport, stored, evidence)),
    ...[...documents].flatMap(([file, text]) => compareDocuments(file, textOf(files, file), text, sameRelease)),
  ];
}

/**
 * The analysis counts on what a run guarantees, such as patterns that compile. An edited bundle need not keep to it.
 */
function analyse(
  evidence: Evidence,
  checks: Manifest["checks"],
): { report: unknown; documents: Files; contradictions: Change[] } {
  try {
    const report = buildReport(evidence);
    const documents = writeDocuments(evidence, report, checks);
    return { report: JSON.parse(JSON.stringify(report)), documents, contradictions: inconsistencies(evidence) };
  } catch (error) {
    throw damaged("its evidence", `is not that of a run (${opening(String(error), 200)})`);
  }
}

const short = (value: Change["old"]): Change["old"] =>
  typeof value === "string" ? clipped(value, LONGEST_VALUE) : value;

const firstOf = (changes: Change[]): Change[] =>
  changes
    .slice(0, MOST_LISTED)
    .map(({ file, path, old, new: now }) => ({ file, path, old: short(old), new: short(now) }));

const verdictsFirst = (one: Change, other: Change): number =>
  Number(other.path.endsWith(".verdict")) - Number(one.path.endsWith(".verdict"));
