import { Refusal } from "../base/refusal.ts";
import { counted } from "../base/wording.ts";
import { total } from "../stats/share.ts";
import { readingsOf, unescaped } from "./escapes.ts";
import type { Files } from "./manifest.ts";
import { Masker } from "./mask.ts";
import { matchesIn, type Screen } from "./screens.ts";

export interface Finding {
  screen: Screen;
  file: string;
  /** From 1. */
  line: number;
  unit: string | undefined;
  count: number;
}

/** Searches each line by itself, so that a finding can name its line. */
export function scan(files: Files, screens: Screen[]): Finding[] {
  const findings: Finding[] = [];
  for (const [file, text] of files) {
    for (const [index, line] of text.split("\n").entries()) {
      // The escapes of a JSON file are undone first. Otherwise `\nate`, a line break and "ate", would match the name
      // Nate.
      const readings = readingsOf(file.endsWith(".md") ? line : unescaped(line));
      for (const screen of screens) {
        const count = countIn(readings, screen);
        if (count > 0) findings.push({ screen, file, line: index + 1, unit: unitOf(file, line), count });
      }
    }
  }
  return findings;
}

const countIn = (readings: string[], screen: Screen): number =>
  readings.reduce((most, reading) => Math.max(most, matchesIn(reading, screen).length), 0);

function unitOf(file: string, line: string): string | undefined {
  if (!file.endsWith(".jsonl")) return undefined;
  const row: { id?: string; unit?: string } = JSON.parse(line);
  return row.id ?? row.unit;
}

const PLACES_PER_SCREEN = 10;

const MASK_IT = 'To mask what was found, export again with --mask (over HTTP, "mask": true). No figure will change.';
const REMOVE_IT =
  "A key or secret is never masked or exported. Revoke it if it is real, take it out of the dataset or spec, and run again.";

const matches = (count: number): string => `${count} ${count === 1 ? "match" : "matches"}`;

/** Says where each check matched and what to do about it, and never what it matched. */
export function refusalFor(findings: Finding[], screens: Screen[], advice?: string): Refusal {
  const failed = screens
    .map((screen) => ({ screen, places: findings.filter((finding) => finding.screen === screen) }))
    .filter(({ places }) => places.length > 0);
  const summary = failed.map(({ screen, places }) => {
    const found = total(places, ({ count }) => count);
    return `The ${screen.name} check found ${matches(found)} on ${counted(places.length, "line")}, first in ${places[0]?.file}.`;
  });
  const problems = failed.flatMap(({ screen, places }) =>
    places.slice(0, PLACES_PER_SCREEN).map((finding) => ({
      field: placeOf(finding, screens),
      message: `${matches(finding.count)} of the ${screen.name} check`,
    })),
  );
  const wayForward = advice ?? (failed.every(({ screen }) => screen.maskable) ? MASK_IT : REMOVE_IT);
  return new Refusal("invalid", ["Nothing was exported.", ...summary, wayForward].join(" "), problems);
}

/** A unit's id is left out when it is itself something that a check looks for. */
function placeOf({ file, line, unit }: Finding, screens: Screen[]): string {
  const isSafe = unit !== undefined && new Masker(screens).mask(unit) === unit;
  return `${file} line ${line}${isSafe ? `, unit ${JSON.stringify(unit)}` : ""}`;
}
