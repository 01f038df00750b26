import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { SimulatedDeployment } from "../../lib/demo/simulator.ts";
import { monitorsIn } from "../../lib/monitor/monitor.ts";
import { answerAll, openRound, rightly, unlabelled } from "../rounds/support.ts";
import { commandLine } from "../support/command.ts";
import {
  errorResponse,
  fileOf,
  type Harness,
  jsonLines,
  judge,
  singles,
  specFor,
  startHarness,
} from "../support/harness.ts";
import { startTeamsInbox } from "../support/inboxes.ts";
import { crawl, textOf } from "../support/pages.ts";

const ROWS = singles(60);
const DAY_MS = 86_400_000;
const GONE = { answer: () => errorResponse(404) };
const DRIFTED = judge((unit) => unit % 2 === 0);
const ID = /\d{8}-\d{6}-\w+/g;

/** What a reader would put in place of each word in capitals. */
const FILLED: Record<string, string> = {
  SPEC: "spec.json",
  FILE: "units.jsonl",
  TEXT: "Accepted",
  JUDGE: "steady",
  NAME: "another",
  "NAME,NAME": "rater-1,rater-2",
  DEPLOYMENT: "writer",
  TOKENS: "5000000",
  AMOUNT: "100",
};

async function frozen(harness: Harness, spec = {}, beforeBaseline = () => {}) {
  const { client } = harness;
  const { id } = await harness.run(ROWS, spec);
  beforeBaseline();
  await client.waitForCheck(await client.freeze({ run: id, judge: "steady", name: "tone" }));
}

async function checked({ client, simulator }: Harness, deployment: SimulatedDeployment, budget?: object) {
  simulator.deployments.steady = deployment;
  await client.waitForCheck(await client.startCheck("tone", undefined, budget));
}

async function graded({ client, run, simulator }: Harness, deployment: SimulatedDeployment = judge()) {
  const qualified = { run: (await run(ROWS)).id, judge: "steady" };
  const dataset = await client.uploadDataset([fileOf(unlabelled(singles(30)))]);
  simulator.deployments.steady = deployment;
  return client.waitForRun((await client.startGrading({ judge: qualified, dataset: dataset.id })).id);
}

const OF_ANY_MONITOR = ["monitors tone", "spot-check tone --new"];

/** Each state, and all the commands that its pages and messages print. A state can give the HTML of further pages. */
const STATES: [state: string, arrange: (harness: Harness) => Promise<unknown>, commands: string[]][] = [
  [
    "a round of labelling",
    async (harness) => {
      await answerAll((await openRound(harness, unlabelled(ROWS))).links[0], rightly, 3);
    },
    ["rounds ID", "rounds ID --out labels.jsonl"],
  ],
  [
    "a review",
    async (harness) => {
      harness.simulator.deployments.steady = judge((unit) => unit === 4);
      const round = await harness.client.openReview((await harness.run(ROWS)).id, { raters: ["rater-1"] });
      await answerAll((await harness.client.roundLinks(round.id)).raters[0].url);
    },
    ["rounds ID", "rounds ID --out labels.jsonl", "run SPEC --reuse ID"],
  ],
  [
    "a link that is missing, expired or to nothing",
    async (harness) => {
      const { client, url, clock } = harness;
      const { id } = await harness.run(ROWS);
      const [expired, toNothing] = [await client.link(`runs/${id}`, 1), await client.link("runs/gone")];
      clock.aheadMs = DAY_MS / 2;
      return Promise.all([url, expired.url, toNothing.url].map(textOf));
    },
    ["link", "link runs/ID"],
  ],
  [
    "a run that its budget paused",
    (harness) => {
      const judges = [{ name: "steady", deployment: "steady", price: { input: 1, output: 1 } }];
      return harness.run(ROWS, { judges, budget: { tokens: 3000, money: 50 } }, { notify: ["teams"] });
    },
    ["resume ID --budget-tokens TOKENS --budget-money AMOUNT"],
  ],
  [
    "a run that was cancelled",
    async ({ client, start, simulator }) => {
      simulator.deployments.steady = judge(undefined, { latencyMs: 100 });
      await client.waitForRun((await client.cancel((await start(ROWS)).id)).id);
    },
    ["resume ID"],
  ],
  [
    "a run whose judge could not be reached",
    ({ run, simulator }) => {
      simulator.deployments.steady = GONE;
      return run(ROWS);
    },
    ["resume ID", "run SPEC --reuse ID"],
  ],
  [
    "a grading and its audit",
    async (harness) => {
      const { client } = harness;
      const round = await client.openAudit((await graded(harness)).id, { raters: ["rater-1"], each: 3 });
      await answerAll((await client.roundLinks(round.id)).raters[0].url);
    },
    ["audit ID --raters NAME", "report ID", "rounds ID", "rounds ID --out audit.jsonl"],
  ],
  ["a grading whose judge could not be reached", (harness) => graded(harness, GONE), ["resume ID"]],
  ["a run on the open units that may pass", ({ run }) => run(singles(200), { holdout: 0.5 }), ["confirm ID steady"]],
  [
    "a run on the open units that falls short",
    ({ run, simulator }) => {
      simulator.deployments.writer = { answer: () => "Is it truly good?" };
      simulator.deployments.steady = DRIFTED;
      return run(singles(200), { holdout: 0.5, judges: [{ name: "steady", deployment: "steady" }] });
    },
    ["improve ID steady --with DEPLOYMENT"],
  ],
  [
    "a control",
    async ({ client, run }) => {
      await client.waitForRun((await client.startControl((await run(ROWS)).id, { control: { kind: "repeat" } })).id);
    },
    ["report ID"],
  ],
  [
    "drift",
    (harness) => frozen(harness).then(() => checked(harness, DRIFTED)),
    [...OF_ANY_MONITOR, "drift tone --rubric FILE", "rebaseline tone --reason TEXT"],
  ],
  [
    "drift of a judge with its own messages",
    async (harness) => {
      const messages = [{ role: "user", content: "{{prompt}} <response>\n{{response}}\n</response> Reply in JSON." }];
      const judges = [{ name: "steady", deployment: "steady", messages }];
      await frozen(harness, { judges, rubric: undefined });
      await checked(harness, DRIFTED);
    },
    [...OF_ANY_MONITOR, "run SPEC", "rebaseline tone --reason TEXT"],
  ],
  [
    "a check with no valid result",
    (harness) => frozen(harness).then(() => checked(harness, GONE)),
    [...OF_ANY_MONITOR, "doctor", "drift tone"],
  ],
  [
    "a check that ran out of budget",
    (harness) => frozen(harness).then(() => checked(harness, judge(), { tokens: 3000 })),
    [...OF_ANY_MONITOR, "drift tone --budget-tokens TOKENS"],
  ],
  [
    "a check that was cut off",
    async (harness) => {
      await frozen(harness);
      const startedAt = new Date(Date.now() - DAY_MS).toISOString();
      const request = { id: "cut", trigger: "request", reason: null, rubric: null, createdAt: startedAt, runs: [] };
      const active = { ...request, execution: 1, instance: "check-cut-1", startedAt };
      await monitorsIn(harness.host.store).update("tone", (monitor) => Object.assign(monitor, { active }));
    },
    [...OF_ANY_MONITOR, "drift tone"],
  ],
  [
    "an overdue monitor",
    async (harness) => {
      await frozen(harness);
      harness.clock.aheadMs = 40 * DAY_MS;
    },
    [...OF_ANY_MONITOR, "drift tone"],
  ],
  [
    "an overdue monitor that has no baseline",
    async (harness) => {
      const { client, simulator, clock, host } = harness;
      await frozen(harness, {}, () => Object.assign(simulator.deployments, { steady: GONE }));
      await monitorsIn(host.store).update("tone", (monitor) => Object.assign(monitor, { retry: null }));
      clock.aheadMs = 40 * DAY_MS;
      expect((await client.runDue()).monitors).toMatchObject([{ overdue: true }]);
    },
    ["monitors tone", "doctor", "rebaseline tone --reason TEXT"],
  ],
  [
    "an alarm that no channel took",
    async (harness) => {
      await frozen(harness);
      harness.settings.TEAMS_WEBHOOK_URL = "";
      await checked(harness, GONE);
    },
    [...OF_ANY_MONITOR, "doctor", "drift tone", "test-alarm"],
  ],
];

/** A command fills an element or a line, or follows a colon. All that comes after it there counts as part of it. */
const commandsIn = (text: string) =>
  Array.from(text.matchAll(/(?<=^|> *|: )judgeproof ([a-z][^<\n]*)/gm), ([, command]) => command.trim());

const commandsOn = (texts: string[]) => [...new Set(texts.flatMap(commandsIn))];

/** Runs a command as its reader would, on a copy of the harness's data folder, and expects it to end well. */
async function expectToWork(command: string, { home, settings }: Harness, run?: string) {
  using cli = commandLine(settings);
  cpSync(home, join(cli.folder, ".judgeproof"), { recursive: true });
  cli.write("units.jsonl", jsonLines(ROWS));
  cli.write("spec.json", JSON.stringify(specFor("units.jsonl", ["steady"])));
  cli.write("rubric.txt", "Is it truly good?");
  const filled = { ...FILLED, RUN: run };
  const words = command.replace("--rubric FILE", "--rubric rubric.txt").split(" ");
  const { code, stdout, stderr } = await cli.run(...words.map((word) => filled[word] ?? word));
  expect(code, `judgeproof ${command}\n${stdout}${stderr}`).toBe(0);
}

test("the commands that empty lists print make the first of each thing", async () => {
  await using harness = await startHarness({ steady: judge() });
  const commands = commandsOn([...(await crawl((await harness.client.link("home")).url)).values()]);
  expect(commands.map((command) => command.split(" ")[0])).toEqual(["freeze", "run", "grade", "label"]);
  const { id } = await harness.run(ROWS);
  for (const command of commands) await expectToWork(command, harness, id);
});

test.each(STATES)("%s: every command that a page or a message prints works", async (_, arrange, expected) => {
  const teams = await startTeamsInbox();
  onTestFinished(() => teams.close());
  await using harness = await startHarness({ steady: judge() }, { settings: { ...teams.settings } });
  const arranged = await arrange(harness);
  const pages = [...(await crawl((await harness.client.link("home")).url))];
  const commands = commandsOn([
    // The lists have their test above.
    ...pages.flatMap(([page, html]) => (page.includes("/") ? html : [])),
    ...teams.received.map(({ text }) => text),
    ...(Array.isArray(arranged) ? arranged : []),
  ]);
  expect(commands.map((command) => command.replace(ID, "ID")).sort()).toEqual(expected.toSorted());

  // The reader has mended the deployment and the channel, as they were told to.
  harness.simulator.deployments.steady = judge();
  Object.assign(harness.settings, teams.settings);
  for (const command of commands) await expectToWork(command, harness);
});
