import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { buildReport } from "../analysis/build-report.ts";
import type { RunEvidence } from "../analysis/evidence.ts";
import { type Evidence, evidenceSchema } from "../analysis/evidence.ts";
import type { Miss } from "../analysis/schema/judge.ts";
import { type Report, reportSchema } from "../analysis/schema/report.ts";
import { sha256 } from "../base/digest.ts";
import { Refusal } from "../base/refusal.ts";
import { VERSION } from "../base/version.ts";
import { isField } from "../judge/columns.ts";
import { columnsShownTo } from "../judge/shown.ts";
import { judgesOf } from "../spec/spec.ts";
import { inconsistencies } from "./consistency.ts";
import { writeDocuments } from "./datasheet.ts";
import { writeEvidence } from "./evidence-files.ts";
import { BUNDLE_FORMAT, type Files, indentedJson, MANIFEST, type Manifest, REPORT } from "./manifest.ts";
import { Masker } from "./mask.ts";
import { refusalFor, scan } from "./scan.ts";
import { type Screen, screensFor } from "./screens.ts";
import type { ZipEntry } from "./write-zip.ts";
import { pack, startPacking } from "./zip.ts";

export const exportOptionsSchema = z.strictObject({
  banned: z
    .array(z.string().trim().min(1).max(1000))
    .max(200)
    .default([])
    .describe("Text that must not be in the bundle, in any letter case."),
  mask: z
    .boolean()
    .optional()
    .describe("Mask URLs, email addresses and banned text, where they would otherwise stop the export."),
});

export interface ExportOptions extends z.infer<typeof exportOptionsSchema> {
  /** The operator's own keys and URLs. */
  secrets: string[];
}

interface Draft {
  evidence: Evidence;
  report: Report;
  files: Files;
  /** The same files, which are deflated while they are scanned. */
  entries: ZipEntry[];
}

/** A zip of the run's evidence and reports. Throws a `Refusal` when a check finds something in the finished files. */
export async function exportBundle(
  evidence: Evidence,
  report: Report,
  options: ExportOptions,
): Promise<Uint8Array<ArrayBuffer>> {
  const screens = screensFor(options);
  // Keys are looked for before anything is masked: a mask over part of one would hide the rest from the check.
  const plain = draftOf(exportable(evidence), exportableReport(report), screens);
  const findings = scan(plain.files, screens);
  if (findings.length === 0) return pack(plain.entries);
  const blocking = options.mask ? findings.filter(({ screen }) => !screen.maskable) : findings;
  if (blocking.length > 0) throw refusalFor(blocking, screens);

  const masked = maskedDraft(plain, screens);
  const left = scan(masked.files, screens);
  if (left.length > 0)
    throw refusalFor(left, screens, "It is in judgeproof's own wording, or a number. Ban a longer text.");
  return pack(masked.entries);
}

/** A provider's error can name its endpoint, tenant or principal, and no figure depends on the words. */
const IN_PLACE_OF_ERROR = "The error's text is not exported.";

const withoutDetail = <T extends object | null>(value: T): T =>
  value && "detail" in value ? { ...value, detail: IN_PLACE_OF_ERROR } : value;

function withoutPrivateParts(run: RunEvidence): RunEvidence {
  const all = judgesOf(run.spec, run.dataset);
  const shown = columnsShownTo(all);
  const used = [
    ...all.flatMap((judge) => (judge.kind === "recorded" ? judge.columns : [])),
    ...shown.flatMap(({ name, isKept }) => (isKept ? name : [])),
  ];
  const showsContext = shown.some((column) => isField(column, "context"));
  const units = run.units.map(({ kept, context, ...unit }) => {
    const cells = Object.entries(kept ?? {}).filter(([column]) => used.includes(column));
    return { ...unit, ...(showsContext && { context }), ...(cells.length > 0 && { kept: Object.fromEntries(cells) }) };
  });
  const judges = run.judges.map((judge) => ({
    ...judge,
    halt: withoutDetail(judge.halt),
    judgments: judge.judgments.map((judgment) =>
      "detail" in judgment.outcome ? { ...judgment, outcome: withoutDetail(judgment.outcome) } : judgment,
    ),
  }));
  return { ...run, units, judges };
}

/** The schema is the allow-list: parsing leaves behind every field that it does not name. */
function exportable(evidence: Evidence): Evidence {
  const controls = evidence.controls.map(({ control, run }) => ({ control, run: withoutPrivateParts(run) }));
  return z.compile(evidenceSchema).parse({ ...withoutPrivateParts(evidence), controls });
}

/** The report that the exported evidence gives, without the second that it takes to derive a large one again. */
function exportableReport(report: Report): Report {
  const withoutErrorTexts = (_key: string, value: Partial<Miss> | null): unknown =>
    value?.kind === "transport" && value.samples
      ? { ...value, samples: value.samples.map(({ unit }) => ({ unit, text: IN_PLACE_OF_ERROR })) }
      : value;
  return reportSchema.parse(JSON.parse(JSON.stringify(report, withoutErrorTexts)));
}

function draftOf(evidence: Evidence, report: Report, screens: Screen[], masked?: Masker["counts"]): Draft {
  // The manifest is scanned with the rest, and a draft in which anything is found is never packed.
  const records = screens.map(({ name, looksFor }) => ({
    check: name,
    looksFor,
    found: 0,
    masked: masked?.get(name) ?? 0,
  }));
  const files: Files = new Map([
    ...writeEvidence(evidence),
    [REPORT, indentedJson(report)],
    ...writeDocuments(evidence, report, records),
  ]);
  const entries = startPacking(files);
  const manifest: Manifest = {
    formatVersion: BUNDLE_FORMAT,
    release: VERSION,
    checks: records,
    files: Object.fromEntries(entries.map(({ path, bytes }) => [path, sha256(bytes)])),
  };
  const last: Files = new Map([[MANIFEST, indentedJson(manifest)]]);
  return { evidence, report, files: new Map([...files, ...last]), entries: [...entries, ...startPacking(last)] };
}

function maskedDraft(plain: Draft, screens: Screen[]): Draft {
  const masker = new Masker(screens.filter(({ maskable }) => maskable));
  const evidence = masker.mask(plain.evidence);
  const draft =
    evidenceSchema.safeParse(evidence).success && draftOf(evidence, buildReport(evidence), screens, masker.counts);
  if (draft && isDeepStrictEqual(resultsOf(draft), resultsOf(plain))) return draft;
  throw new Refusal(
    "invalid",
    "Nothing was exported: masking would change the results. A match is part of a verdict, of a field's name, or of " +
      "a name that the analysis reads, such as a model's. Export without --mask to see the places, and ban a longer text.",
  );
}

/** All that masking must leave alone. The figures are sorted, since a masked name may sort elsewhere. */
function resultsOf({ evidence, report }: Draft): unknown {
  return [figuresIn(report).sort(), report.judges.map(({ verdict }) => verdict), inconsistencies(evidence).length];
}

function figuresIn(value: unknown): number[] {
  if (typeof value === "number") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(figuresIn) : [];
}
