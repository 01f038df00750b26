import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Refusal } from "../../lib/base/refusal.ts";
import { unitSchema } from "../../lib/dataset/unit.ts";
import { jsonLines, load, loadRows, workbook } from "./support.ts";

const SEEDED = { seed: 6, numRuns: 60 };

const awkward = fc.constantFrom('"', ",", ";", "\t", "|", "\n", "\r\n", " ", "\\", "<", "&", "é", "😀", "[", "winner");
const text = fc.string({ unit: fc.oneof(awkward, fc.string({ maxLength: 3 })), maxLength: 6 });
const winner = fc.constantFrom("a", "b", "tie");
const pairsOf = (texts: fc.Arbitrary<string>) =>
  fc.array(fc.record({ prompt: texts.map((words) => `${words}?`), response_a: texts, response_b: texts, winner }), {
    minLength: 1,
  });

/** So few values that ids repeat, and rows are often copies or mirror images of each other. */
const few = fc.constantFrom("", "x", "yy");
const crowded = fc.array(
  fc.record({ id: few, cluster: few, prompt: fc.constantFrom("p", "q"), response_a: few, response_b: few, winner }),
  { minLength: 1, maxLength: 25, size: "max" },
);

test("every format gives back the texts exactly, and the same units", async () => {
  await fc.assert(
    fc.asyncProperty(pairsOf(text), fc.constantFrom(",", ";", "\t"), async (pairs, delimiter) => {
      const expected = await loadRows(pairs);
      expect(expected.rows.map(({ prompt, responses }) => [prompt, ...responses.map(({ text }) => text)])).toEqual(
        pairs.map(({ prompt, response_a, response_b }) => [prompt, response_a, response_b]),
      );
      const files = {
        "u.json": JSON.stringify(pairs, null, 2),
        "u.csv": stringify(pairs, { header: true, delimiter }),
        "u.xlsx": await workbook({ S: [Object.keys(pairs[0]), ...pairs.map(Object.values)] }),
      };
      for (const [name, content] of Object.entries(files)) {
        const { units, summary } = await load(name, content);
        expect([name, units, summary.hash]).toEqual([name, expected.units, expected.summary.hash]);
      }
    }),
    SEEDED,
  );
});

test("row order changes nothing but `row`", async () => {
  const orders = crowded.chain((rows) =>
    fc.tuple(fc.constant(rows), fc.shuffledSubarray(rows, { minLength: rows.length })),
  );
  const outcome = async (rows: unknown[]) => {
    const { units, summary } = await loadRows(rows);
    return { units: units.map(({ row, ...unit }) => unit), summary: { ...summary, notes: summary.notes.length } };
  };
  await fc.assert(
    fc.asyncProperty(orders, async ([rows, shuffled]) => {
      expect(await outcome(shuffled)).toEqual(await outcome(rows));
    }),
    SEEDED,
  );
});

test("swapping the sides mirrors the labels, and keeps the order, the clusters and the length figure", async () => {
  const mirror = { a: "b", b: "a", tie: "tie" };
  await fc.assert(
    fc.asyncProperty(crowded, async (anyRows) => {
      const rows = anyRows.map((row, id) => ({ ...row, id }));
      const swapped = rows.map((r) => ({
        ...r,
        response_a: r.response_b,
        response_b: r.response_a,
        winner: mirror[r.winner],
      }));
      const [before, after] = [await loadRows(rows), await loadRows(swapped)];
      expect(after.units).toEqual(
        before.units.map((unit) => ({
          ...unit,
          responses: unit.responses.toReversed(),
          labels: { overall: mirror[unit.labels.overall] },
        })),
      );
      expect(after.summary.longerWins).toBe(before.summary.longerWins);
    }),
    SEEDED,
  );
});

test("every row is kept as a valid unit with its own id, and adding copies adds no cluster", async () => {
  await fc.assert(
    fc.asyncProperty(crowded, async (anyRows) => {
      const rows = anyRows.map(({ cluster, ...row }) => row);
      const [once, twice] = [await loadRows(rows), await loadRows([...rows, ...rows])];
      expect(new Set(twice.units.map((unit) => unitSchema.parse(unit).id)).size).toBe(2 * rows.length);
      expect(twice.summary.clusters).toBe(once.summary.clusters || once.summary.units);
    }),
    SEEDED,
  );
});

test("a damaged file is loaded or refused, and never crashes the loader", async () => {
  const damage = fc.record({ at: fc.nat(), cut: fc.nat(20), insert: fc.oneof(text, fc.json({ maxDepth: 2 })) });
  await fc.assert(
    fc.asyncProperty(pairsOf(text), damage, async (pairs, { at, cut, insert }) => {
      const files = {
        "u.csv": stringify(pairs, { header: true }),
        "u.json": JSON.stringify(pairs),
        u: jsonLines(pairs),
      };
      for (const [name, whole] of Object.entries(files)) {
        const start = at % whole.length;
        const damaged = whole.slice(0, start) + insert + whole.slice(start + cut);
        const outcome = await load(name, damaged).catch((error) => error);
        expect(
          outcome instanceof Refusal || outcome.summary?.units + outcome.summary?.unlabelled > 0,
          String(outcome.stack),
        ).toBe(true);
      }
    }),
    { ...SEEDED, numRuns: 200 },
  );
});
