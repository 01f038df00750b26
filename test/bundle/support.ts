import { createHash } from "node:crypto";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { buildReport } from "../../lib/analysis/build-report.ts";
import type { Evidence } from "../../lib/analysis/evidence.ts";
import { Refusal } from "../../lib/base/refusal.ts";
import { type ExportOptions, exportBundle } from "../../lib/bundle/export-bundle.ts";
import { evidenceOf, pairs, type Scenario, wrongOn } from "../support/evidence.ts";

/** Twenty pairs. The judge is wrong on rows 0, 5, 10 and 15, so it agrees on 16, or 80%. */
export const smallRun = (scenario: Partial<Scenario> = {}) =>
  evidenceOf({ units: pairs(20), judges: { terra: wrongOn(({ row }) => row % 5 === 0) }, ...scenario });

/** The small run, with this as the prompt of unit u3. */
export const runWithPrompt = (prompt: string) => smallRun({ units: pairs(20, (row) => (row === 3 ? { prompt } : {})) });

export const exported = (evidence: Evidence, options: Partial<ExportOptions> = {}) =>
  exportBundle(evidence, buildReport(evidence), { banned: [], secrets: [], ...options });

export const filesOf = (zip: Uint8Array) =>
  Object.fromEntries(Object.entries(unzipSync(zip)).map(([path, bytes]) => [path, strFromU8(bytes)]));

export const allText = (zip: Uint8Array) => Object.values(filesOf(zip)).join("\n");

export const zipOf = (files: Record<string, string>) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));

export type Edits = Record<string, (text: string) => string>;

/** Edits files as a careful forger would, with the manifest's hashes made to fit. */
export function edited(zip: Uint8Array, edits: Edits, release?: string) {
  const files = filesOf(zip);
  const manifest = JSON.parse(files["manifest.json"] ?? "");
  for (const [path, edit] of Object.entries(edits)) {
    const text = edit(files[path] ?? "");
    if (text === files[path]) throw new Error(`The edit left ${path} as it was.`);
    files[path] = text;
    manifest.files[path] = createHash("sha256").update(text).digest("hex");
  }
  return zipOf({ ...files, "manifest.json": JSON.stringify({ ...manifest, release: release ?? manifest.release }) });
}

export async function refusalOf(action: () => unknown) {
  try {
    await action();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
  throw new Error("It was not refused.");
}
