import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { exampleFile, exampleSpec } from "../../lib/demo/example.ts";
import { simulatedJudges } from "../../lib/demo/example-judges.ts";
import { replyReader } from "../../lib/judge/reply/read-reply.ts";
import { promptTemplate } from "../../lib/judge/request.ts";
import { briefOf, judgeSpecsOf, specSchema } from "../../lib/spec/spec.ts";

const rows = parse(Buffer.from(exampleFile.bytes), { columns: true });
const spec = specSchema.parse({ ...exampleSpec, dataset: "example" });
const task = { kind: "pairwise", scale: null };
const template = promptTemplate(briefOf(spec, task), undefined);
const read = replyReader({ ...task, axes: spec.axes });
const count = (items, predicate) => items.filter(predicate).length;

const ask = (name, { messages }) =>
  read(simulatedJudges[name].answer({ prompt: messages.map(({ content }) => content).join("\n\n") }), false);

/** Each row with the slots picked in its two orders: "AB" is response a both times, "-" a miss. */
const judged = (name) =>
  rows.map((row) => {
    const unit = { prompt: row.prompt, responses: [{ text: row.response_a }, { text: row.response_b }] };
    const slots = [0, 1].map((order) => ask(name, template.for(unit, order)).answers?.overall ?? "-").join("");
    return { ...row, slots, pick: { AB: "a", BA: "b", AA: "tie", BB: "tie" }[slots] };
  });
const longerSide = (row) => (row.response_a.length > row.response_b.length ? "a" : "b");
const agreeing = (name) => count(judged(name), ({ pick, winner }) => pick === winner);

test("the example is balanced, and length is a poor guide to it", () => {
  expect(new Set(rows.map(({ prompt }) => prompt)).size).toBe(60);
  expect(["a", "b", "tie"].map((side) => count(rows, ({ winner }) => winner === side))).toEqual([28, 28, 4]);
  const longerWins = count(rows, (row) => row.winner === longerSide(row));
  expect(longerWins).toBeGreaterThan(14);
  expect(longerWins).toBeLessThan(28);
});

test("every judge says that it is simulated, and answers the probe", () => {
  for (const { name, deployment } of judgeSpecsOf(spec)) {
    expect(name).toMatch(/^simulated-/);
    if (deployment) expect(ask(deployment, template.probe).kind).toBe("verdict");
  }
});

test("the careful judge clears the bar, below the reference", () => {
  // Wilson's lower bound on 60 units is 0.799 at 54 and 0.841 at 56.
  expect([agreeing("simulated-careful"), agreeing("simulated-reference")]).toEqual([56, 58]);
});

test("each of the others has the fault that it is named for", () => {
  expect(count(judged("simulated-slot-a"), ({ slots }) => slots === "AA")).toBeGreaterThanOrEqual(40);
  expect(count(judged("simulated-longer"), (row) => row.pick === longerSide(row))).toBeGreaterThanOrEqual(48);
  expect(count(judged("simulated-rambler"), ({ slots }) => slots === "--")).toBe(54);
});
