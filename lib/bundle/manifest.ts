import { z } from "zod";

/** Raised only when today's reader could not read the new layout. */
export const BUNDLE_FORMAT = 2;
export const MANIFEST = "manifest.json";
export const REPORT = "report.json";

/** A bundle's files, by path. */
export type Files = Map<string, string>;

const screenRecordSchema = z.object({
  check: z.string(),
  looksFor: z.string(),
  /** Matches in the finished files. */
  found: z.int(),
  /** Matches that were masked before those files were written. */
  masked: z.int(),
});
export type ScreenRecord = z.infer<typeof screenRecordSchema>;

export const manifestSchema = z.object({
  formatVersion: z.int().min(1).max(BUNDLE_FORMAT),
  /** The release of judgeproof whose wording the reports have. */
  release: z.string().max(100),
  checks: z.array(screenRecordSchema).max(100),
  /** Path → SHA-256. */
  files: z.record(z.string(), z.string()),
});
export type Manifest = z.infer<typeof manifestSchema>;

export const indentedJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
