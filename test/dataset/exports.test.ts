// Made-up rows in the layouts of other tools' exports. The mappings are those of docs/datasets.md.
import { stringify } from "csv-stringify/sync";
import { describe, expect, test } from "vitest";
import { findMapping } from "../../lib/dataset/layouts/find-mapping.ts";
import { readSource } from "../../lib/dataset/load-dataset.ts";
import { valueAt } from "../../lib/dataset/paths.ts";
import { assistant, load, loadRows, refusalOf, single, user } from "./support.ts";

describe("a path", () => {
  const items = [
    { kind: "x", n: 1 },
    { kind: "y.z", n: 2 },
  ];
  const row = { a: { items }, "in.put": { b: 3 }, text: '{"c":[4]}' };

  test.each([
    ["a.items.1.n", 2],
    ["a.items[0].n", 1],
    ["a.items.-1.n", 2],
    ["a.items.*.n", [1, 2]],
    ["a.items[kind=y.z].n", 2],
    ["in.put.b", 3],
    ["text.c.0", 4],
    ["a.items.2.n", undefined],
    ["a.items.length", undefined],
    ["a.constructor", undefined],
  ])("%s finds %j", (path, value) => {
    expect(valueAt(row, path)).toEqual(value);
  });

  test("that finds nothing in any row is refused, and so is a recorded column that is misspelt", async () => {
    const rows = [single(1, { bot_verdict: "pass", meta: {} })];
    const path = await refusalOf(loadRows(rows, { columns: { group: "meta.topic" } }));
    expect(path.problems).toMatchObject([{ field: "dataset.columns.group" }]);
    const typo = await refusalOf(loadRows(rows, { keep: ["bot"] }));
    expect(typo.problems[0].message).toContain('The nearest is "bot_verdict"');
    expect(JSON.stringify([typo.message, typo.problems])).not.toMatch(/dataset\.keep|YOUR_COLUMN/);
  });
});

const sourceOf = (document: unknown) =>
  readSource([{ name: "export.json", bytes: Buffer.from(JSON.stringify(document, null, 1)) }], {});

/** What `init` finds, and the first unit as that mapping reads it. */
async function read(document: unknown, scale?: { min: number; max: number }) {
  const { columns, recorded } = findMapping((await sourceOf(document)).table, scale);
  const options = { columns, scale, keep: recorded.map(({ column }) => column) };
  const { rows, unlabelled } = await load("export.json", JSON.stringify(document), options);
  return { columns, recorded, unit: rows[0] ?? unlabelled[0] };
}

describe("Azure's evaluators", () => {
  const results = (extra: object) => ({
    rows: [
      {
        "inputs.query": "When?",
        "inputs.response": "At nine.",
        "inputs.context": "It leaves at nine.",
        "outputs.relevance.relevance_threshold": 3,
        "outputs.relevance.relevance": 1,
        "outputs.relevance.relevance_result": "fail",
        "outputs.tone.score": 4,
        line_number: 0,
        ...extra,
      },
    ],
    metrics: { "relevance.relevance": 1 },
    studio_url: null,
  });

  test("load with no options, and no evaluator is taken for the labels", async () => {
    const { unlabelled, summary } = await load("results.json", JSON.stringify(results({})));
    expect(summary.units).toBe(0);
    expect(unlabelled).toMatchObject([
      { prompt: "When?", context: "It leaves at nine.", responses: [{ text: "At nine." }] },
    ]);
  });

  test("are each offered as a recorded judge, by verdict or by score", async () => {
    expect(await read(results({ "inputs.label": "pass" }))).toMatchObject({
      recorded: [{ name: "relevance", column: "outputs.relevance.relevance_result" }],
      unit: { labels: { overall: "pass" } },
    });
    expect((await read(results({ "inputs.label": 5 }), { min: 1, max: 5 })).recorded).toEqual([
      { name: "relevance", column: "outputs.relevance.relevance" },
      { name: "tone", column: "outputs.tone.score" },
    ]);
  });
});

describe("Label Studio", () => {
  const note = { from_name: "note", type: "textarea", value: { text: ["fine"] } };
  const choice = (said: string) => ({ from_name: "verdict", type: "choices", value: { choices: [said] } });

  test("each annotation is a vote, wherever its answer stands", async () => {
    const results = [[note, choice("Pass")], [choice("Fail"), note], [choice("Fail")], []];
    const annotations = results.map((result, id) => ({ id, completed_by: id, result, prediction: {} }));
    const task = { id: 1, annotations, predictions: [{ result: [choice("Pass")] }] };
    const { columns, unit } = await read([{ ...task, data: { prompt: "When?", response: "At ten." } }]);
    expect(columns.label).toBe("annotations.*.result[from_name=verdict].value.choices");
    expect(unit).toMatchObject({ id: "1", prompt: "When?", labels: { overall: "fail" } });
    expect(unit.kept).toEqual({ "predictions.*.result[from_name=verdict].value.choices.0": "Pass" });
  });

  test("a pair, by paths that the user wrote", async () => {
    const annotations = [{ result: [{ type: "pairwise", value: { selected: "right" } }] }];
    const winner = "annotations.0.result.0.value.selected";
    const columns = { prompt: "data.q", response_a: "data.old", response_b: "data.new", winner };
    const tasks = [{ data: { q: "When?", old: "Ten.", new: "Nine." }, annotations }];
    const { units } = await load("tasks.json", JSON.stringify(tasks), { columns });
    expect(units).toMatchObject([{ responses: [{ text: "Ten." }, { text: "Nine." }], labels: { overall: "b" } }]);
  });
});

test("Argilla", async () => {
  const record = {
    id: "r1",
    fields: { question: "When?", answer: "At nine." },
    suggestions: { correct: { value: "no", score: 1, agent: "small" } },
    responses: { correct: ["yes", "no", "yes"].map((value, n) => ({ value, user_id: `u${n}` })) },
  };
  expect(await read([record])).toMatchObject({
    columns: { prompt: "fields.question", response: "fields.answer", label: "responses.correct.*.value" },
    recorded: [{ name: "correct", column: "suggestions.correct.value" }],
    unit: { labels: { overall: "pass" }, kept: { "suggestions.correct.value": "no" } },
  });
});

test("Langfuse", async () => {
  const texts = { input: JSON.stringify([user("When?")]), output: JSON.stringify(assistant("At nine.")) };
  const trace = { id: "t1", sessionId: "s1", ...texts, reviewed: [1], helpful: ["no"] };
  const { units } = await loadRows([trace], { columns: { label: "reviewed" }, keep: ["helpful.0"] });
  expect(units).toMatchObject([{ cluster: "s1", prompt: [user("When?")], labels: { overall: "pass" } }]);
  expect(units[0]).toMatchObject({ responses: [{ text: [assistant("At nine.")] }], kept: { "helpful.0": "no" } });
});

test("Langfuse's CSV, where every cell is JSON, reads as its JSON Lines do", async () => {
  const traces = [1, 2, 3].map((n) => ({
    id: `t${n}`,
    sessionId: null,
    bookmarked: false,
    input: `Is "${n}" odd?`,
    output: JSON.stringify({ answer: `Answer\n${n}`, ownScore: 5 }),
    reviewed: n < 3 ? [n % 2] : null,
  }));
  const rows = traces.map((trace) => Object.values(trace).map((value) => JSON.stringify(value ?? "")));
  const options = { columns: { response: "output.answer", label: "reviewed" } };
  const csv = await load("traces.csv", stringify([Object.keys(traces[0]), ...rows]), options);
  expect(csv.summary).toMatchObject({ units: 2, unlabelled: 1, clusters: 0 });
  expect(csv.rows[0]).toMatchObject({ id: "t1", prompt: 'Is "1" odd?', responses: [{ text: "Answer\n1" }] });
  expect(csv.rows).toEqual((await loadRows(traces, options)).rows);

  const withOwnColumn = [[...Object.keys(traces[0]), "note"], ...rows.map((row) => [...row, "typed by hand"])];
  expect((await load("traces.csv", stringify(withOwnColumn), options)).summary).toMatchObject({
    units: 2,
    clusters: 0,
  });
});

test("Argilla, with a pair's sides counted from 0", async () => {
  const fields = { prompt: "When?", response_0: "At nine.", response_1: "Soon." };
  expect(
    await read([{ id: "r1", fields, responses: { better: [{ value: "response_0", user_id: "u" }] } }]),
  ).toMatchObject({
    columns: { response_a: "fields.response_0", response_b: "fields.response_1", winner: "responses.better.*.value" },
    unit: { labels: { overall: "a" } },
  });
});

test.each([
  ["response_1", "b"],
  [1, "b"],
  [0, "a"],
])("beside a nested response_0, the label %j is side %s", async (winner, side) => {
  const row = { prompt: "When?", data: { response_0: { text: "At nine." }, response_1: { text: "Soon." } }, winner };
  const columns = { response_a: "data.response_0.text", response_b: "data.response_1.text" };
  expect((await loadRows([row], { columns })).rows[0].labels).toEqual({ overall: side });
});

describe("promptfoo", () => {
  const output = (vars: object) => {
    const prompt = { raw: "When is the York train?", label: "When is the {{town}} train?" };
    const gradingResult = { pass: true, score: 1, reason: "Fine." };
    const result = { id: "e1", gradingResult, prompt, response: { output: "At ten." }, score: 1, success: true };
    const results = [{ ...result, provider: { id: "m", label: "" }, testCase: { vars }, vars }];
    return { evalId: "e", results: { prompts: [{ ...prompt, id: "p" }], results }, config: { tests: [{ vars }] } };
  };

  test("its judge is a recorded judge, and a variable holds the label", async () => {
    expect(await read(output({ town: "York", label: "fail" }))).toMatchObject({
      columns: { prompt: "prompt.raw", response: "response.output", label: "vars.label" },
      recorded: [{ column: "gradingResult.pass" }],
      unit: { labels: { overall: "fail" } },
    });
  });

  test("its own score is never the trusted label", async () => {
    const { summary, unlabelled } = await load("output.json", JSON.stringify(output({ town: "York" })));
    expect([summary.units, unlabelled[0].responses]).toEqual([0, [{ text: "At ten." }]]);
    expect((await read(output({ town: "York" }))).columns.label).toBe("");
  });
});

describe("Inspect", () => {
  test("a JSON log gives the whole conversation, and each scorer", async () => {
    const opening = [{ role: "system", content: "Be brief." }, user("When?")];
    const sample = {
      id: 1,
      epoch: 1,
      input: "When?",
      messages: [...opening, { ...assistant("At ten."), source: "generate", model: "m" }],
      output: { choices: [{ message: assistant("At ten.") }] },
      scores: { graded: { value: "I", answer: "yes" } },
      metadata: { label: "fail" },
    };
    const log = { version: 2, samples: [sample], reductions: [{ scorer: "graded", samples: [] }] };
    expect(await read(log)).toMatchObject({
      columns: { prompt: "messages", response: "messages", label: "metadata.label" },
      recorded: [{ name: "graded", column: "scores.graded.value" }],
      unit: { prompt: opening, responses: [{ text: "At ten." }], labels: { overall: "fail" } },
    });
  });

  test("a zipped log is called by its name", async () => {
    expect((await refusalOf(load("run.eval", "PK\x03\x04"))).message).toMatch(/Inspect log.*inspect log convert/);
  });
});

test("a plain file needs no mapping, and a published layout leaves the rows' own cells as they were", async () => {
  expect((await read([single(1)])).columns).toEqual({});
  const row = { instruction: "Greet", input: "a guard", output: "Hello.", label: "pass" };
  expect((await sourceOf([row])).table.rows[0].cells).toEqual(row);
});
