import { createHash } from "node:crypto";
import { byCodeUnit, sha256, sortedEntries } from "../base/digest.ts";
import { counted } from "../base/wording.ts";
import { countBy, groupBy } from "../stats/share.ts";
import { DigestList } from "./digest-list.ts";
import type { LabelledUnit } from "./label.ts";
import { textDigest } from "./unit.ts";

export interface Arrangement {
  /** In the order in which they are judged, with unique ids. */
  units: LabelledUnit[];
  hash: string;
  notes: string[];
}

/** Digests of each unit, by its place. */
interface Digests {
  /** The prompt, any context, and the responses on their sides. */
  texts: DigestList;
  /** The same, whichever side each response is on. */
  contents: DigestList;
  /** Every text and label. */
  fingerprints: DigestList;
}

const SHORT_ID_BYTES = 5;

/** Everything here follows from what the units hold, never from the order of the rows. Changes the units in place. */
export function arrange(units: LabelledUnit[], takenIds: string[] = []): Arrangement {
  const { texts, contents, fingerprints } = digestsOf(units);
  const keys = new DigestList(units.length);
  for (const copies of contents.groups()) {
    // Copies are spread out, so that one unit repeated cannot fill an early checkpoint.
    for (const [copy, place] of inFixedOrder(copies, units, fingerprints).entries()) {
      keys.set(place, sha256(`${contents.at(place)} ${copy}`));
    }
  }
  const shuffled = Array.from(keys.sorted(), (place) => units[place] as LabelledUnit);

  const wasGiven = units.map(({ id }) => id !== "");
  for (const [place, unit] of units.entries()) unit.id ||= texts.at(place, SHORT_ID_BYTES);
  const uses = countBy(units, ({ id }) => id);
  const givenAgain = units.filter(({ id }, place) => wasGiven[place] && uses.get(id) !== 1).map(({ id }) => id);
  const repeated = givenAgain.length - new Set(givenAgain).size;
  makeIdsUnique(shuffled, uses, new Set(units.length > 0 ? takenIds : []));
  const note = `The id repeats on ${counted(repeated, "row")}. Every row is kept, with ~1, ~2 and so on after its id.`;
  return { units: shuffled, hash: hashOfFingerprints(fingerprints), notes: repeated > 0 ? [note] : [] };
}

function hashOfFingerprints(fingerprints: DigestList): string {
  const hash = createHash("sha256");
  for (const place of fingerprints.sorted()) hash.update(fingerprints.at(place));
  return hash.digest("hex");
}

/** The hash that a file of just these units would have. */
export const hashOf = (units: LabelledUnit[]): string => hashOfFingerprints(digestsOf(units).fingerprints);

function digestsOf(units: LabelledUnit[]): Digests {
  const list = (): DigestList => new DigestList(units.length);
  const digests = { texts: list(), contents: list(), fingerprints: list() };
  for (const [place, unit] of units.entries()) {
    const prompt = [unit.prompt, unit.context]
      .flatMap((text) => (text === undefined ? [] : textDigest(text)))
      .join(" ");
    const responses = unit.responses.map(({ text }) => textDigest(text));
    const texts = sha256([prompt, ...responses].join());
    const reference = unit.reference === undefined ? null : textDigest(unit.reference);
    const labels = [unit.labels, unit.swappedLabels ?? {}].map((byAxis) => sortedEntries(byAxis));
    digests.texts.set(place, texts);
    digests.contents.set(place, responses.length > 1 ? sha256([prompt, ...responses.sort()].join()) : texts);
    digests.fingerprints.set(place, sha256(JSON.stringify([texts, reference, labels])));
  }
  return digests;
}

function inFixedOrder(copies: number[], units: LabelledUnit[], fingerprints: DigestList): number[] {
  if (copies.length === 1) return copies;
  const keyed = copies.map((place) => {
    const { id, cluster, group, responses, raters, kept } = units[place] as LabelledUnit;
    const models = responses.map(({ model }) => model);
    return { place, key: JSON.stringify([id, cluster, group, fingerprints.at(place), models, raters, kept]) };
  });
  return keyed.sort((a, b) => byCodeUnit(a.key, b.key)).map(({ place }) => place);
}

/** `uses` counts the units that have each id, and gains the ids that are made here. */
function makeIdsUnique(units: LabelledUnit[], uses: Map<string, number>, reserved: Set<string>): void {
  const clashing = units.filter(({ id }) => uses.get(id) !== 1 || reserved.has(id));
  for (const [id, group] of groupBy(clashing, (unit) => unit.id)) {
    let suffix = 1;
    for (const unit of group) {
      while (uses.has(`${id}~${suffix}`) || reserved.has(`${id}~${suffix}`)) suffix++;
      unit.id = `${id}~${suffix}`;
      uses.set(unit.id, 1);
    }
  }
}
