import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { plainText } from "../../lib/dataset/unit.ts";
import { assistant, fieldsOf, load, loadRows, refusalOf, single, user } from "./support.ts";

async function shown(response: unknown) {
  const { units } = await loadRows([single(1, { response })]);
  return plainText(units[0].responses[0].text);
}

describe("everything in a turn reaches the judge", () => {
  test.each([
    [{ function_call: { name: "book" } }, 'function_call: {"name":"book"}'],
    [{ tool_calls: [{ id: "k", name: "book" }] }, '[{"id":"k","name":"book"}]'],
    [{ tool_calls: '[{"name": "book"}]' }, '[{"name": "book"}]'],
    [{ toolCalls: [{ name: "book", args: { seat: 4 } }] }, 'toolCalls: [{"name":"book","args":{"seat":4}}]'],
    [{ refusal: "Not that ticket." }, "refusal: Not that ticket."],
    [{ content: "At ten.", context: "It leaves at nine." }, "At ten.\ncontext: It leaves at nine."],
    [{ content: [{ type: "text", text: "At ten.", citations: ["p. 2"] }] }, 'At ten.\ncitations: ["p. 2"]'],
  ])("%j", async (fields, content) => {
    expect(await shown([{ role: "assistant", content: null, ...fields }])).toBe(`assistant: ${content}`);
  });

  test("a tool's error, and the call that it answers", async () => {
    const failed = { role: "tool", content: "", tool_call_id: "k", error: { message: "sold out" } };
    expect(await shown([failed, assistant("Booked.")])).toBe(
      'tool: tool_call_id: k\nerror: {"message":"sold out"}\nassistant: Booked.',
    );
  });

  test("any key that nobody has thought of", async () => {
    const word = fc.stringMatching(/^x[a-z_]{1,12}$/);
    await fc.assert(
      fc.asyncProperty(word, word, fc.boolean(), async (key, value, isShareGpt) => {
        const turn = isShareGpt ? { from: "gpt", value: "Yes." } : assistant("Yes.");
        expect(await shown([{ ...turn, [key]: value }])).toBe(`assistant: Yes.\n${key}: ${value}`);
      }),
      { seed: 3, numRuns: 30 },
    );
  });

  test("`system` and `tools` beside `messages`, in a cell or in the row", async () => {
    const request = { messages: [user("A refund?")], system: "Promise nothing.", tools: [{ name: "refund" }] };
    const rows = [single(1, { prompt: request }), { ...request, response: "Yes.", label: "fail" }];
    for (const row of rows) {
      const { units } = await loadRows([row]);
      expect(plainText(units[0].prompt)).toBe('system: Promise nothing.\ntools: [{"name":"refund"}]\nuser: A refund?');
    }
  });

  test("a turn's author, label and empty fields change nothing, the hash included", async () => {
    const hashWith = async (extra: object) =>
      (await loadRows([single(1, { response: [{ ...assistant("Yes."), ...extra }] })])).summary.hash;
    const extra = { id: "m1", model: "large", label: "pass", source: "generate", refusal: null, tool_calls: [] };
    expect(await hashWith(extra)).toBe(await hashWith({}));
  });

  test("an image beside the content is refused", async () => {
    const refusal = await refusalOf(loadRows([single(1, { prompt: [{ ...user("What is it?"), images: ["AAAA"] }] })]));
    expect(refusal.problems[0].message).toContain("image");
  });
});

describe("a structured answer reaches the judge as written", () => {
  test.each([
    '{"role":"Guard","content":"Night trains","pay":27000}',
    '[{"from":"York","to":"Hull","value":"9 GBP"}]',
    '[{"role":"user","content":"hello"}]',
    '{"ticket":98765432109876543210,"code":"98765432109876543210"}',
    '["York","Hull"]',
  ])("%s, as a value and as text", async (json) => {
    const { units } = await load("u.jsonl", `{"prompt":"Write JSON","label":"pass","response":${json}}`);
    expect([units[0].responses[0].text, await shown(json)]).toEqual([json, json]);
  });

  test("broken JSON is not mended", async () => {
    const json = '[{"role":"assistant","content":"hello"},]';
    expect(await shown(json)).toBe(json);
  });

  test("turns between speakers of other names are still turns", async () => {
    expect(await shown([{ role: "clerk", content: "Next." }])).toBe("clerk: Next.");
  });
});

test("lists of chosen and rejected responses are refused, and a path picks one of each", async () => {
  const rows = [{ prompt: "Where?", chosen: ["York.", "In York."], rejected: ["Hull.", "In Hull."] }];
  expect((await refusalOf(loadRows(rows))).problems[0].message).toContain("chosen is a list of responses");
  const { units } = await loadRows(rows, { columns: { chosen: "chosen.1", rejected: "rejected.1" } });
  expect(units[0].responses.map(({ text }) => text).sort()).toEqual(["In Hull.", "In York."]);
});

describe("CSV", () => {
  const csv = (...rows: string[][]) => stringify([["input", "output", "label"], ...rows]);
  const escaped = String.raw`{"messages": [{"role": "user", "content": "\u706b\u8f66"}]}`;

  test("cells that are all JSON give what JSON Lines gives, and an empty trace is empty", async () => {
    const { units, summary } = await load(
      "u.csv",
      csv([escaped, String.raw`"\u4e5d\nnine"`, "pass"], ['""', '""', ""]),
    );
    const plain = await loadRows([{ input: { messages: [user("火车")] }, output: "九\nnine", label: "pass" }]);
    expect(units).toEqual(plain.units);
    expect(summary.notes.join()).toContain("no readable text, left out: line 3");
  });

  test("responses that are all in quotes keep them", async () => {
    const { units } = await load("u.csv", csv(["Name the poem", '"Night Mail"', "pass"]));
    expect(units[0].responses[0].text).toBe('"Night Mail"');
  });

  test.each([String.raw`"{""say"":""a \"late\" one""}"`, String.raw`"a \"late\" one"`])(
    "the backslashes of %s are refused with their line",
    async (cell) => {
      const refusal = await refusalOf(load("u.csv", `input,output,label\nq,5" wide,pass\nr,${cell},pass\n`));
      expect(fieldsOf(refusal)).toEqual(["line 3"]);
    },
  );
});

describe("a whole conversation", () => {
  const opening = [user("When?"), assistant("Which day?"), user("Monday.")];

  test("has its last assistant turn as the response", async () => {
    const { units } = await loadRows([{ messages: [...opening, assistant("At nine.")], label: true }]);
    expect(units).toMatchObject([{ prompt: opening, responses: [{ text: "At nine." }], labels: { overall: "pass" } }]);
  });

  test("keeps a tool's last word, under any column name", async () => {
    const ending = [assistant("Booking."), { role: "tool", content: "sold out" }];
    const columns = { prompt: "log", response: "log" };
    const { units } = await loadRows([{ log: [...opening, ...ending], label: "fail" }], { columns });
    expect(units).toMatchObject([{ prompt: opening, responses: [{ text: ending }] }]);
  });

  test("is refused where the user spoke last, since the response is then elsewhere", async () => {
    const refusal = await refusalOf(loadRows([{ messages: opening, bot_said: "At nine.", label: true }]));
    expect(refusal.problems[0].message).toContain("does not end with the assistant's turn");
  });
});
