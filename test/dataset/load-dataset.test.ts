import { describe, expect, test } from "vitest";
import { assistant, fieldsOf, load, loadRows, pair, refusalOf, single, user } from "./support.ts";

test("the summary says what was understood", async () => {
  const csv = [
    "Question,Output 1,Output 2,Preference,winner.tone,Category,cluster,comment",
    "q1,long answer,short,left,same,news,c1,",
    "q2,long answer,short,right,,news,c1,",
    "q3,short,long answer,right,left,sport,c2,",
    "q4,equal,sized,left,,sport,,",
    "q5,x,y,,,sport,c3,later",
  ].join("\n");
  expect((await load("u.csv", csv)).summary).toEqual({
    kind: "pairwise",
    shape: "table",
    units: 4,
    axes: ["overall", "tone"],
    scale: null,
    columns: {
      prompt: "Question",
      response_a: "Output 1",
      response_b: "Output 2",
      winner: "Preference",
      "winner.tone": "winner.tone",
      group: "Category",
      cluster: "cluster",
    },
    raters: [],
    kept: ["comment"],
    balance: { overall: { a: 2, b: 2 }, tone: { a: 1, tie: 1 } },
    clusters: 3, // c1, c2, and q4 by itself
    clustersFound: true,
    groups: 2,
    duplicates: 0,
    unlabelled: 1,
    longerWins: 2 / 3, // q1 and q3, of the three pairs of unequal length
    labelledBy: null,
    notes: [
      "1 row with no label, kept but not scored: line 6.",
      'Kept, and shown only where `show` or a placeholder names them: "comment".',
    ],
    hash: expect.stringMatching(/^[0-9a-f]{64}$/),
  });
});

describe("columns", () => {
  test("the spec maps any name, and an axis", async () => {
    const row = { Frage: "q", alt: "x", neu: "y", besser: "b", wärmer: "a", winner: "ignored" };
    const columns = {
      prompt: "frage",
      response_a: "alt",
      response_b: "neu",
      winner: "besser",
      "winner.warm": "wärmer",
    };
    expect((await loadRows([row], { columns })).units).toMatchObject([
      { prompt: "q", responses: [{ text: "x" }, { text: "y" }], labels: { overall: "b", warm: "a" } },
    ]);
  });

  test("every mistake in the mapping is named", async () => {
    const options = { columns: { promt: "prompt", cluster: "topic" }, keep: ["gpt"] };
    expect(fieldsOf(await refusalOf(loadRows([pair(1)], options))).sort()).toEqual([
      "a recorded or kept column",
      "dataset.columns.cluster",
      "dataset.columns.promt",
    ]);
  });

  test("two columns that could be the response are not chosen between", async () => {
    const refusal = await refusalOf(loadRows([{ question: "q", answer: "gold", prediction: "p", label: "yes" }]));
    expect(refusal.problems).toEqual([
      { field: "dataset.columns.response", message: 'could be any of "answer" and "prediction"' },
    ]);
  });

  test("a prompt under an unknown name is not silently dropped", async () => {
    const rows = [{ ticket: "q", response: "r", label: "pass" }];
    expect(fieldsOf(await refusalOf(loadRows(rows)))).toEqual(["dataset.columns.prompt"]);
    expect((await loadRows(rows, { columns: { prompt: "" } })).units[0].prompt).toBe("");
  });

  test("a recorded judge's column is never taken for the trusted labels", async () => {
    const rows = [{ prompt: "q", response: "r", ok_by_hand: "no", verdict: "yes" }];
    expect((await loadRows(rows, { keep: ["verdict"] })).summary).toMatchObject({ units: 0, unlabelled: 1 });
    const options = { keep: ["verdict"], columns: { label: "verdict" } };
    expect(fieldsOf(await refusalOf(loadRows(rows, options)))).toEqual(["a recorded or kept column"]);
  });

  test("kept cells are verbatim, under the option's spelling", async () => {
    const { units } = await loadRows([single(1, { "GPT 4": " Yes.\n", n: 3 })], { keep: ["gpt_4", "n"] });
    expect(units[0].kept).toEqual({ gpt_4: " Yes.\n", n: "3" });
  });

  test("overall comes first, and swapped picks stay with their axis", async () => {
    const extra = { "winner.isKind": "b", "winner_swapped.isKind": "a", winner_swapped: "a", "WINNER.WIT": "tie" };
    const { summary, units } = await loadRows([{ ...extra, ...pair(1) }]);
    expect(summary.axes).toEqual(["overall", "isKind", "wit"]);
    expect(units[0].swappedLabels).toEqual({ overall: "a", isKind: "a" });
    expect(summary.balance.isKind).toEqual({ tie: 1 });
  });

  test("names from Object's prototype are ordinary names", async () => {
    const csv = "id,prompt,response,label.__proto__,label.constructor,__proto__\n__proto__,q,r,yes,,x\nb,q,s,,no,y\n";
    const { summary, rows } = await load("u.csv", csv, { keep: ["__proto__"] });
    expect(JSON.stringify(summary.balance)).toBe('{"__proto__":{"pass":1},"constructor":{"fail":1}}');
    expect(JSON.stringify([rows[0].id, rows[0].kept])).toBe('["__proto__",{"__proto__":"x"}]');
  });
});

describe("raters", () => {
  test("usual names are found, and a gap is null", async () => {
    const { summary, units } = await loadRows([single(1, { annotator1: "Yes", Annotator_2: "no", annotator3: "" })]);
    expect(summary.raters).toEqual(["annotator1", "Annotator_2", "annotator3"]);
    expect(units[0].raters).toEqual(["pass", "fail", null]);
  });

  test("columns of people's initials are passed over, unless the spec names them", async () => {
    const rows = [single(1, { rater1: "JK", rater2: "MP" })];
    expect((await loadRows(rows)).units[0].raters).toBeUndefined();
    expect(fieldsOf(await refusalOf(loadRows(rows, { raters: ["rater1", "rater2"] })))).toEqual(["record 1"]);
  });
});

describe("texts", () => {
  test("a cell with a JSON list of turns is turns; other JSON stays as written", async () => {
    const turns = [user("Hi"), assistant("Yes?"), user("Go")];
    const response = '[ {"role": "admin", "name": "x"} ]';
    const { units } = await loadRows([single(1, { prompt: JSON.stringify(turns), response })]);
    expect(units).toMatchObject([{ prompt: turns, responses: [{ text: response }] }]);
  });

  test("an image, a missing response and a row with no text are bad rows", async () => {
    const image = [{ role: "user", content: [{ type: "image_url", image_url: { url: "cat.png" } }] }];
    const rows = [{ prompt: image }, { response: undefined }, { prompt: "", response: "" }, { response: "" }];
    const refusal = await refusalOf(loadRows(rows.map((extra, n) => single(n, extra))));
    expect(fieldsOf(refusal)).toEqual(["line 1", "line 2", "line 3"]);
  });
});

describe("ids and copies", () => {
  test("repeated ids are made unique without taking another row's", async () => {
    const { units, summary } = await loadRows([7, 7, "7~1", 8].map((id, n) => pair(n, { id })));
    expect(units.map(({ id }) => id).sort()).toEqual(["7~1", "7~2", "7~3", "8"]);
    expect(summary.notes.join()).toContain("The id repeats on 1 row");
  });

  test("copies share a cluster, with their sides swapped or their labels changed too", async () => {
    const mirrored = pair(1, { response_a: "Second 1", response_b: "First 1", winner: "b" });
    const { rows, summary } = await loadRows([pair(1), pair(1), mirrored, pair(1, { winner: "tie" }), pair(2)]);
    const { cluster } = rows[0];
    expect(rows.map((unit) => unit.cluster)).toEqual([expect.any(String), cluster, cluster, cluster, undefined]);
    expect([summary.units, summary.duplicates, summary.clusters]).toEqual([5, 3, 2]);
  });

  test("a copy joins the cluster that the file gives its twin", async () => {
    const { rows } = await loadRows([pair(1), pair(1, { cluster: "c" })]);
    expect(rows.map(({ cluster }) => cluster)).toEqual(["c", "c"]);
  });

  test("a file sorted by label is not judged in that order", async () => {
    const { units } = await loadRows(Array.from({ length: 200 }, (_, n) => pair(n, { winner: n < 100 ? "a" : "b" })));
    const early = units.slice(0, 40).filter(({ labels }) => labels.overall === "a").length;
    // Hypergeometric: mean 20, standard deviation 2.8.
    expect(Math.abs(early - 20)).toBeLessThan(10);
  });

  test("the hash follows texts and labels, and nothing else", async () => {
    const hash = async (extra: object) => (await loadRows([pair(1, extra)])).summary.hash;
    expect(await hash({ id: "x", cluster: "c", group: "g", model_a: "m", winner: "Left" })).toBe(await hash({}));
    const changes = [{}, { winner: "b" }, { winner_swapped: "b" }, { response_a: "First 1 " }, { reference: "r" }];
    expect(new Set(await Promise.all(changes.map(hash))).size).toBe(changes.length);
  });
});
