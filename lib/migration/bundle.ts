import { jsonString } from "../base/json.ts";
import * as format1 from "./format-1.ts";

/** A bundle's files, with their evidence in today's format. */
export function withTodaysFormat(files: Map<string, string>, formatVersion: number): Map<string, string> {
  if (formatVersion > 1) return files;
  const upgraded = (path: string, text: string): string => {
    // A file that is damaged is passed on as it is, for the bundle's reader to describe.
    const run = /(^|\/)run\.json$/.test(path) && jsonString.safeParse(text).data;
    if (!Array.isArray(run?.judges)) return text;
    const judges = run.judges.map((judge: format1.Old) =>
      judge?.setup?.parameters ? { ...judge, setup: format1.setup(judge.setup) } : judge,
    );
    return JSON.stringify({ ...run, judges });
  };
  return new Map(Array.from(files, ([path, text]) => [path, upgraded(path, text)]));
}
