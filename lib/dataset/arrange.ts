import { byCodeUnit, sha256, sortedEntries } from "../base/digest.ts";
import { counted } from "../base/wording.ts";
import { groupBy } from "../stats/share.ts";
import type { LabelledUnit } from "./label.ts";
import { textDigest } from "./unit.ts";

export interface Arrangement {
  /** In the order in which they are judged, with unique ids. */
  units: LabelledUnit[];
  hash: string;
  notes: string[];
}

interface Entry {
  unit: LabelledUnit;
  /** The prompt, any context, and the responses on their sides. */
  texts: string;
  /** The same, whichever side each response is on. */
  content: string;
  /** Every text and label. */
  fingerprint: string;
}

/** Everything here follows from what the units hold, never from the order of the rows. Changes the units in place. */
export function arrange(units: LabelledUnit[], takenIds: string[] = []): Arrangement {
  const entries = units.map(entryOf);
  const copies = [...groupBy(entries, ({ content }) => content).values()];
  const shuffled = copies
    // Copies are spread out, so that one unit repeated cannot fill an early checkpoint.
    .flatMap((group) => inFixedOrder(group).map((entry, copy) => ({ entry, key: sha256(`${entry.content} ${copy}`) })))
    .sort((a, b) => byCodeUnit(a.key, b.key))
    .map(({ entry }) => entry);
  const notes = assignIds(shuffled, new Set(takenIds));
  return {
    units: shuffled.map(({ unit }) => unit),
    hash: hashOfEntries(entries),
    notes,
  };
}

function hashOfEntries(entries: Entry[]): string {
  const fingerprints = entries.map(({ fingerprint }) => fingerprint).sort();
  return sha256(fingerprints.join(""));
}

/** The hash that a file of just these units would have. */
export const hashOf = (units: LabelledUnit[]): string => hashOfEntries(units.map(entryOf));

function entryOf(unit: LabelledUnit): Entry {
  const prompt = [unit.prompt, unit.context].flatMap((text) => (text === undefined ? [] : textDigest(text))).join(" ");
  const responses = unit.responses.map(({ text }) => textDigest(text));
  const texts = sha256([prompt, ...responses].join());
  const reference = unit.reference === undefined ? null : textDigest(unit.reference);
  const labels = [unit.labels, unit.swappedLabels ?? {}].map((byAxis) => sortedEntries(byAxis));
  return {
    unit,
    texts,
    content: sha256([prompt, ...responses.sort()].join()),
    fingerprint: sha256(JSON.stringify([texts, reference, labels])),
  };
}

function inFixedOrder(copies: Entry[]): Entry[] {
  if (copies.length === 1) return copies;
  const keyed = copies.map((entry) => {
    const { id, cluster, group, responses, raters, kept } = entry.unit;
    const models = responses.map(({ model }) => model);
    return { entry, key: JSON.stringify([id, cluster, group, entry.fingerprint, models, raters, kept]) };
  });
  return keyed.sort((a, b) => byCodeUnit(a.key, b.key)).map(({ entry }) => entry);
}

const shortId = (digest: string): string => digest.slice(0, 10);

function assignIds(entries: Entry[], reserved: Set<string>): string[] {
  const given = entries.map(({ unit }) => unit.id).filter(Boolean);
  const repeated = given.length - new Set(given).size;
  for (const { unit, texts } of entries) unit.id ||= shortId(texts);

  const taken = new Set([...reserved, ...entries.map(({ unit }) => unit.id)]);
  for (const [id, group] of groupBy(entries, ({ unit }) => unit.id)) {
    if (group.length === 1 && !reserved.has(id)) continue;
    let suffix = 1;
    for (const { unit } of group) {
      while (taken.has(`${unit.id}~${suffix}`)) suffix++;
      unit.id = `${unit.id}~${suffix}`;
      taken.add(unit.id);
    }
  }
  if (repeated === 0) return [];
  return [`The id repeats on ${counted(repeated, "row")}. Every row is kept, with ~1, ~2 and so on after its id.`];
}
