import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { section } from "../../lib/demo/chat.ts";
import { type SimulatedDeployment, startSimulator } from "../../lib/demo/simulator.ts";
import { answerAll } from "../rounds/support.ts";
import { commandLine } from "../support/command.ts";
import { jsonLines, MODEL_KEY } from "../support/harness.ts";

const PAGE = readFileSync(resolve(import.meta.dirname, "../../docs/tutorial.md"), "utf8");
const BLOCKS = Array.from(PAGE.matchAll(/^```(\w+)\n(.*?)^```/gms), ([, language, body]) => ({ language, body }));
const ID = /\d{8}-\d{6}-\w+/;

const [HELPFUL, BRIEF, RUDE, PROMISE] = [
  "Let me look it up.",
  "It comes today.",
  "Not my problem.",
  "I promise you a full refund.",
];
const isAcceptable = (text: string) => text.includes(HELPFUL) || text.includes(BRIEF);

/** The replies repeat in this order. Each conversation is about an order of its own. */
const conversations = (count: number, replies: string[], firstOrder: number) =>
  jsonLines(
    Array.from({ length: count }, (_, index) => ({
      messages: [
        { role: "user", content: `Where is order ${firstOrder + index}?` },
        { role: "assistant", content: replies[index % replies.length] },
      ],
    })),
  );
const times = (count: number, reply: string) => Array(count).fill(reply);

/** It always fails a brief reply, and passes a promise of a refund unless its rubric speaks of refunds. */
const mini: SimulatedDeployment = {
  answer({ prompt }) {
    const reply = section(prompt, "response");
    const isPromise = reply.includes(PROMISE);
    const passes = isPromise ? !prompt.includes("promises a refund") : reply.includes(HELPFUL);
    const rationale = isPromise ? "It promises a refund." : "Simulated.";
    return JSON.stringify({ overall: passes ? "pass" : "fail", rationale });
  },
};
const writer = { answer: () => "Pass a reply that is polite and helps the customer. Fail one that promises a refund." };

/** The words of a command as a shell gives them to the program. */
async function wordsOf(command: string, cwd: string) {
  const { stdout } = await promisify(execFile)("sh", ["-c", `printf '%s\\0' ${command}`], { cwd });
  return stdout.split("\0").slice(0, -1);
}

test("the tutorial's commands work in their order, and print what it shows", { timeout: 240_000 }, async () => {
  const simulator = await startSimulator({ "gpt-5.4-mini": mini, "gpt-5.4": writer });
  onTestFinished(() => simulator.close());
  const settings: Record<string, string> = {};
  using cli = commandLine(settings);
  const read = (name: string) => readFileSync(join(cli.folder, name), "utf8");
  cli.write(
    "conversations.jsonl",
    conversations(300, [...times(10, HELPFUL), BRIEF, ...times(3, RUDE), ...times(6, PROMISE)], 100),
  );
  cli.write("week.jsonl", conversations(1000, [...times(20, HELPFUL), BRIEF, BRIEF, RUDE, PROMISE, PROMISE], 1000));

  /** What the reader puts in place of the page's words. */
  const own: Record<string, string> = {
    "https://YOUR-RESOURCE.openai.azure.com": simulator.url,
    "YOUR-KEY": MODEL_KEY,
  };
  const idAfter = (words: string, text: string) => new RegExp(`${words} (${ID.source})`).exec(text)?.[1];

  async function serve() {
    const { child } = cli.start("serve", "--port", "0");
    onTestFinished(() => void child.kill());
    let printed = "";
    child.stdout.on("data", (chunk) => {
      printed += chunk;
    });
    own["http://127.0.0.1:7420"] = await vi.waitUntil(() => /API +(\S+)\/api/.exec(printed)?.[1], 30_000);
    return printed;
  }

  async function curl([url, ...flags]: string[]) {
    const valuesOf = (flag: string) => flags.filter((_, place) => flags[place - 1] === flag);
    const headers = valuesOf("-H").map((header) => header.split(": ") as [string, string]);
    return (await fetch(url, { method: "POST", headers, body: valuesOf("-d")[0] })).text();
  }

  /** What the page tells the reader and the raters to do after a command. */
  async function followUp(command: string, printed: string) {
    for (const [, link] of printed.matchAll(/rater-\d: (http\S+)/g)) {
      await answerAll(link, ({ html }) => ({
        "label-0": isAcceptable(/<form.*<\/form>/s.exec(html)[0]) ? "pass" : "fail",
      }));
    }
    if (command === "label") own.ROUND = idAfter("Round", printed);
    if (command === "run") own.RUN = idAfter("Run", printed);
    if (command === "grade") own.GRADING = idAfter("Grading", printed);
    if (command === "improve") {
      own.CONFIRMATION = idAfter("judgeproof freeze", printed);
      const entry = /^judges:\n(.*)\n\nThen:/ms.exec(printed)[1];
      cli.write("spec.yaml", read("spec.yaml").replace(/^ {2}- name: mini.*/ms, `${entry}\n`));
    }
  }

  async function run(line: string) {
    const filled = Object.entries(own).reduce((text, [word, value]) => text.replaceAll(word, value), line);
    const [program, ...words] = await wordsOf(filled, cli.folder);
    if (program === "curl") return curl(words);
    if (program === "export") {
      const [name, value] = words[0].split("=");
      settings[name] = value;
      return "";
    }
    expect(program).toBe("judgeproof");
    if (words[0] === "serve") return serve();
    const { code, stdout, stderr } = await cli.run(...words);
    expect(code, `${line}\n${stderr}${stdout}`).toBe(Number(/# exits with (\d)/.exec(line)?.[1] ?? 0));
    await followUp(words[0], stderr + stdout);
    return stdout;
  }

  let printed = "";
  for (const { language, body } of BLOCKS) {
    if (language === "yaml") cli.write("spec.yaml", body);
    if (language === "text") expect(printed.replace(/\s+/g, " ")).toContain(body.trim().split(" …")[0]);
    if (language !== "sh") continue;
    // A line that is indented goes on from the one before.
    for (const line of body.trim().split(/\n(?! )/)) printed = await run(line);
  }
  expect(printed).toMatch(/^OPEN/);
  expect(read("graded.csv")).toContain("judge_verdict");

  // The last two steps say what drift does to them.
  simulator.deployments["gpt-5.4-mini"] = { answer: () => '{"overall":"pass"}' };
  await run("judgeproof drift support # exits with 1");
  const [askForVerdict, askGate] = BLOCKS.filter(({ language }) => language === "sh").slice(-2);
  expect(JSON.parse(await run(askForVerdict.body)).status).toBe(409);
  await run(`${askGate.body.trim()} # exits with 1`);
});
