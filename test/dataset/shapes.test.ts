import { describe, expect, test } from "vitest";
import { loadDataset } from "../../lib/dataset/load-dataset.ts";
import type { Unit } from "../../lib/dataset/unit.ts";
import { assistant, fieldsOf, loadRows, refusalOf, user } from "./support.ts";

/** The prompt, the winning response and the losing one. */
function ranked({ prompt, responses, labels }: Unit) {
  const texts = responses.map(({ text }) => text);
  return [prompt, ...(labels.overall === "a" ? texts : texts.toReversed())];
}

describe("where the field's name is the label", () => {
  const typed = (role: string, value: string) => ({ role, content: [{ type: "text", value }], loss_weight: 0 });
  const gpt = (value: string) => ({ from: "gpt", value });

  test.each([
    ["flat", { prompt: "Hi", chosen: "good", rejected: "bad" }, "Hi"],
    ["Alpaca", { instruction: "Greet", input: "Sam", chosen: "good", rejected: "bad" }, "Greet\n\nSam"],
    [
      "ShareGPT",
      { conversations: [{ from: "human", value: "Hi" }], chosen: gpt("good"), rejected: gpt("bad") },
      [user("Hi")],
    ],
    [
      "whole conversations",
      {
        chosen_messages: [typed("user", "Hi"), typed("assistant", "good")],
        rejected_messages: [typed("user", "Hi"), typed("assistant", "bad")],
      },
      [user("Hi")],
    ],
    [
      "HH-RLHF",
      { chosen: "\n\nHuman: Hi\n\nAssistant:good", rejected: "\n\nHuman: Hi\n\nAssistant:bad" },
      "\n\nHuman: Hi",
    ],
    [
      "Foundry",
      {
        input: { messages: [user("Hi")] },
        preferred_output: [assistant("good")],
        non_preferred_output: [assistant("bad")],
      },
      [user("Hi")],
    ],
  ])("%s", async (_, row, prompt) => {
    expect((await loadRows([row])).units.map(ranked)).toEqual([[prompt, "good", "bad"]]);
  });

  test("sides are shuffled, and each model stays with its response", async () => {
    const row = { chosen: "good", rejected: "bad", chosen_model: "good", rejected_model: "bad" };
    const { units, summary } = await loadRows(Array.from({ length: 400 }, (_, n) => ({ prompt: `q${n}`, ...row })));
    // Binomial: mean 200, standard deviation 10.
    expect(Math.abs(summary.balance.overall.a - 200)).toBeLessThan(35);
    expect(new Set(units.map((unit) => ranked(unit)[1]))).toEqual(new Set(["good"]));
    expect(units.flatMap(({ responses }) => responses).filter(({ text, model }) => text !== model)).toEqual([]);
  });

  test("recorded verdicts cannot name sides that the file does not have", async () => {
    const rows = [{ prompt: "q", chosen: "x", rejected: "y", gpt: "A" }];
    expect(fieldsOf(await refusalOf(loadRows(rows, { keep: ["gpt"] })))).toEqual(["a recorded or kept column"]);
  });
});

describe("published layouts", () => {
  const afterOpening = (reply: string) => [assistant(reply), user("More"), assistant("Done")];

  test("Chatbot Arena", async () => {
    const [conversation_a, conversation_b] = ["x", "y"].map((reply) => [user("Hi"), ...afterOpening(reply)]);
    const row = { question_id: "q", model_a: "m", model_b: "n", winner: "model_b", conversation_a, conversation_b };
    const { units } = await loadRows([row]);
    expect(units.map(ranked)).toEqual([[[user("Hi")], afterOpening("y"), afterOpening("x")]]);
    expect(units).toMatchObject([{ id: "q", responses: [{ model: "m" }, { model: "n" }] }]);
  });

  test("Chatbot Arena with a column per outcome", async () => {
    const texts = { prompt: '["Hi","More"]', response_a: '["x","Done"]', response_b: '["y","Done"]' };
    const row = { ...texts, winner_model_a: 0, winner_model_b: 1, winner_tie: 0 };
    expect((await loadRows([row])).units.map(ranked)).toEqual([[[user("Hi")], afterOpening("y"), afterOpening("x")]]);
    expect(fieldsOf(await refusalOf(loadRows([row, { ...row, winner_tie: 1 }])))).toEqual(["line 2"]);
  });

  test("LLMBar", async () => {
    const { rows } = await loadRows([1, 2].map((label) => ({ input: "q", output_1: "x", output_2: "y", label })));
    expect(rows.map((unit) => ranked(unit).join())).toEqual(["q,x,y", "q,y,x"]);
  });

  test("JudgeBench", async () => {
    const about = { pair_id: "p", original_id: 4, source: "maths", response_model: "m" };
    const { units } = await loadRows([{ ...about, question: "q", response_A: "x", response_B: "y", label: "B>A" }]);
    expect(units.map(ranked)).toEqual([["q", "y", "x"]]);
    expect(units).toMatchObject([{ id: "p", group: "maths", responses: [{ model: "m" }, { model: "m" }] }]);
  });

  const answer = (who: string, text: string) => `[The Start of ${who} Answer]\n${text}\n[The End of ${who} Answer]`;
  const twoTurns = (side: string, reply: string) =>
    [
      `<|The Start of Assistant ${side}'s Conversation with User|>`,
      `### User:\nHi\n\n### Assistant ${side}:\n${reply}\n\n### User:\nMore\n\n### Assistant ${side}:\nDone`,
      `<|The End of Assistant ${side}'s Conversation with User|>`,
    ].join("\n\n");

  test("MT-Bench pairs", async () => {
    const about = { question_id: 1, model_1: "m", model_2: "n", judge: ["referee", "pair-v2"], g2_winner: "tie" };
    const oneTurn = `[User Question]\nq\n\n${answer("Assistant A's", "x")}\n\n${answer("Assistant B's", "y")}`;
    const { rows, summary } = await loadRows([
      { ...about, g1_winner: "model_2", g1_user_prompt: oneTurn },
      { ...about, g1_winner: "model_1", g1_user_prompt: `${twoTurns("A", "x")}\n\n\n${twoTurns("B", "y")}` },
      { ...about, g1_winner: "error", g1_user_prompt: oneTurn },
    ]);
    expect(rows.map(ranked)).toEqual([
      ["q", "y", "x"],
      [[user("Hi")], afterOpening("x"), afterOpening("y")],
    ]);
    expect(summary).toMatchObject({ labelledBy: "referee", unlabelled: 1, clusters: 1 });
  });

  test("MT-Bench scores", async () => {
    const user_prompt = `Rate it.\n\n[Question]\nq\n\n${answer("Reference", "r")}\n\n${answer("Assistant's", "x")}`;
    const { units } = await loadRows([{ question_id: 1, model: "m", user_prompt, judgment: "[[8]]", score: 8 }]);
    expect(units).toMatchObject([{ prompt: "q", responses: [{ text: "x" }], reference: "r", labels: { overall: 8 } }]);
  });
});

describe("the study's archives", () => {
  const AXES = ["overall", "warmth", "humour", "register", "specificity", "brevity", "personhood"];
  const picks = (model: string) => Object.fromEntries(AXES.map((axis) => [axis, model]));
  const key = { lane: "text", beat: "news", rep: 0 };
  const transcript = (model: string) => ({
    ...key,
    model,
    turns: [
      { user: "Hi", reply: `${model} \n---\nhello` },
      { user: "Bye", reply: "bye" },
    ],
  });
  const verdicts = [
    { ...key, order: 1, aModel: "new", bModel: "old", ...picks("new"), stagedir: "NONE" },
    { ...key, order: 0, aModel: "old", bModel: "new", ...picks("new"), warmth: "old", humour: "TIE" },
  ];
  const file = (name: string, value: unknown) => ({ name, bytes: Buffer.from(JSON.stringify(value)) });
  const archive = (name: string, transcripts = [transcript("new"), transcript("old")]) => [
    file(`${name}/transcripts.json`, { archive: name, arms: { incumbent: "old", candidate: "new" }, transcripts }),
    file(`${name}/verdicts.json`, { archive: name, judge: "referee", verdicts }),
  ];

  test("the archive is the group, the beat the cluster and the incumbent side a", async () => {
    const { summary, units } = await loadDataset([...archive("two"), ...archive("one")], {});
    expect(summary).toMatchObject({ units: 2, axes: AXES, groups: 2, clusters: 1, labelledBy: "referee" });
    expect(units.find(({ group }) => group === "one")).toEqual({
      id: "one/text|news|0",
      copies: 2,
      row: 0,
      group: "one",
      cluster: "news",
      prompt: [user("Hi")],
      responses: ["old", "new"].map((model) => ({
        model,
        text: [assistant(`${model} \n---\nhello`), user("Bye"), assistant("bye")],
      })),
      labels: { ...picks("b"), warmth: "a", humour: "tie" },
      swappedLabels: picks("b"),
    });
  });

  test("half an archive is told what it lacks", async () => {
    const [transcripts, verdictsFile] = archive("one");
    expect((await refusalOf(loadDataset([transcripts], {}))).message).toContain("one/verdicts.json is missing");
    expect((await refusalOf(loadDataset([verdictsFile], {}))).message).toContain("one/transcripts.json is missing");
  });

  test.each([[["old"]], [["old", "new", "new"]], [["old", "new", "other"]]])("transcripts by %j", async (models) => {
    const refusal = await refusalOf(loadDataset(archive("one", models.map(transcript)), {}));
    expect(fieldsOf(refusal)).toEqual(["one/text|news|0"]);
  });
});
