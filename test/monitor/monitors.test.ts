import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import pMap from "p-map";
import { describe, expect, test } from "vitest";
import type { SimulatedDeployment } from "../../lib/demo/simulator.ts";
import { monitorsIn } from "../../lib/monitor/monitor.ts";
import { DAY_MS } from "../../lib/monitor/schedule.ts";
import { total } from "../../lib/stats/share.ts";
import { errorResponse, judge, pairs, singles, specFor, startHarness, unitIn, verdictOn } from "../support/harness.ts";
import { startMailInbox, startTeamsInbox } from "../support/inboxes.ts";

const steady = judge((unit) => unit < 2, { servedModel: "v1" });
const drifted = judge((unit) => unit < 10, { servedModel: "v2" });
const down = { answer: () => errorResponse(402) };
/** Yearly, in the month that is half a year away. */
const FAR_OFF = `0 0 1 ${((new Date().getUTCMonth() + 6) % 12) + 1} *`;

/** A monitor "watch" on judge "d", whose schedule does not come round unless a test says so. */
async function watched({
  rows = pairs(50) as object[],
  first = steady as SimulatedDeployment,
  schedule = FAR_OFF,
  spec = {},
} = {}) {
  const [teams, mail] = await Promise.all([startTeamsInbox(), startMailInbox()]);
  const harness = await startHarness(
    { d: first },
    { settings: { ...teams.settings, ...mail.settings } as Record<string, string> },
  );
  const { client, simulator, clock } = harness;
  const run = await harness.run(rows, spec);
  const baseline = await client.waitForCheck(await client.freeze({ name: "watch", run: run.id, judge: "d", schedule }));
  return {
    ...harness,
    teams,
    mail,
    baseline,
    runId: run.id,
    titles: () => teams.received.map(({ text }) => text.split("\n")[0].replace("Judge d (monitor watch) ", "")),
    async check(deployment: SimulatedDeployment, rubric?: string) {
      simulator.deployments.d = deployment;
      return client.waitForCheck(await client.startCheck("watch", rubric));
    },
    /** Lets days pass, fires the timer twice at once, and waits for the checks that it started. */
    async tick(days: number) {
      clock.aheadMs += days * DAY_MS;
      const started = (await Promise.all([client.runDue(), client.runDue()])).flatMap(
        ({ monitors }) => monitors[0].check ?? [],
      );
      return Promise.all(started.map((id) => client.waitForCheck({ monitor: "watch", id })));
    },
    async [Symbol.asyncDispose]() {
      await Promise.all([harness[Symbol.asyncDispose](), teams.close(), mail.close()]);
    },
  };
}

describe("a check", () => {
  test("costs one run when quiet, and three to raise an alarm, which is sent once and then called off", async () => {
    await using w = await watched();
    expect(w.baseline).toMatchObject({ status: "stable", runs: { length: 3 } });
    expect(await w.check(steady)).toMatchObject({ status: "stable", runs: { length: 1 }, deliveries: [] });

    const alarm = await w.check(drifted);
    expect(alarm).toMatchObject({
      status: "alarm",
      runs: { length: 3 },
      axes: { overall: { baseline: 0.96, current: 0.8, flips: { length: 8 } } },
    });
    for (const text of [w.teams.received[0].text, w.mail.received[0].text]) {
      for (const part of [
        "Agreement on overall fell 16 points",
        "from v1 to v2",
        "u7: was b, now a",
        "Pin the deployment",
      ])
        expect(text).toContain(part);
    }
    expect((await fetch(w.teams.received[0].link ?? "")).status).toBe(200);

    await w.check(drifted);
    await w.check(steady);
    expect(w.titles()).toEqual(["has drifted", "is stable again"]);
    expect(w.mail.received).toHaveLength(2);
    expect(w.teams.received[1].text).toContain("it stays closed until the judge is qualified again");
  });

  test("does not alarm on a drop that two more runs do not confirm", async () => {
    await using w = await watched();
    let calls = 0;
    const blip = {
      servedModel: "v1",
      answer: ({ prompt }) => verdictOn(prompt, unitIn(prompt) < (++calls <= 101 ? 6 : 2)),
    };
    expect(await w.check(blip)).toMatchObject({ status: "stable", runs: { length: 3 } });
    expect(w.titles()).toEqual([]);
  });

  test("that is invalid has its own alarm, and leaves the baseline and a standing alarm alone", async () => {
    await using w = await watched();
    await w.check(drifted);
    expect(await w.check(down)).toMatchObject({ status: "invalid", axes: {} });
    await w.check(down);
    expect(await w.client.monitor("watch")).toMatchObject({
      baselines: { length: 1 },
      standing: { drift: ["overall"], invalid: true },
    });
    await w.check(drifted);
    expect(w.titles()).toEqual(["has drifted", "could not be checked", "is still adrift on overall"]);
  });

  test("in which the disputed units go unanswered is invalid, not an improvement", async () => {
    await using w = await watched({ rows: pairs(20), first: judge((unit) => unit < 4) });
    const evasive = { answer: ({ prompt }) => (unitIn(prompt) < 4 ? "Hard to say." : verdictOn(prompt)) };
    expect(await w.check(evasive)).toMatchObject({ status: "invalid", summary: expect.stringContaining("80%") });
  });

  test("in which the judge stops answering on the few fails is invalid", async () => {
    const rows = singles(150).filter(({ label }, unit) => label === "pass" || unit < 30);
    await using w = await watched({ rows, first: judge() });
    const squeamish = {
      answer: ({ prompt }) => (prompt.includes("POOR") ? "I cannot help with that." : verdictOn(prompt)),
    };
    expect((await w.check(squeamish)).status).toBe("invalid");
  });

  test("still alarms when no link can be made, and tells of a further change while the alarm stands", async () => {
    await using w = await watched();
    w.settings.JUDGEPROOF_PUBLIC_URL = "judges.example.test";
    await w.check(drifted);
    await w.check({ ...drifted, servedModel: "v3" });
    expect(w.titles()).toEqual(["has drifted", "is still adrift on overall"]);
  });

  test("alarms on the fail side when agreement as a whole holds", async () => {
    await using w = await watched({ rows: singles(90), first: judge((unit) => [1, 2, 4].includes(unit)) });
    const check = await w.check(judge((unit) => [0, 3, 6].includes(unit)));
    expect(check).toMatchObject({
      status: "alarm",
      axes: { overall: { moved: false, failSide: { baseline: 1, current: 0.9 } } },
    });
  });

  test("alarms on one axis among steady ones", async () => {
    const twoAxes = (toneErrs: number) => ({
      answer: ({ prompt }) =>
        JSON.stringify({
          ...JSON.parse(verdictOn(prompt)),
          tone: JSON.parse(verdictOn(prompt, unitIn(prompt) < toneErrs)).overall,
        }),
    });
    const rows = pairs(50).map((row) => ({ ...row, "winner.tone": row.winner }));
    await using w = await watched({ rows, first: twoAxes(0), spec: { axes: ["overall", "tone"] } });
    expect((await w.check(twoAxes(4))).summary).toBe("Agreement on tone fell 8 points, from 100% to 92%.");
  });

  test("reports many flips with no net change, once", async () => {
    await using w = await watched({ first: judge((unit) => unit < 5) });
    const swapped = judge((unit) => unit >= 45);
    expect(await w.check(swapped)).toMatchObject({ status: "stable", notes: ["10 units flipped on overall."] });
    await w.check(swapped);
    expect(w.titles()).toEqual(["has changed, and its agreement holds"]);
  });

  test("of an edited prompt tells the asker alone", async () => {
    await using w = await watched();
    const touchy = {
      servedModel: "v1",
      answer: ({ prompt }) => verdictOn(prompt, unitIn(prompt) < (prompt.includes("Be brief.") ? 20 : 2)),
    };
    expect(await w.check(touchy, "Be brief.")).toMatchObject({ status: "alarm", trigger: "prompt" });
    expect([w.titles(), (await w.client.monitor("watch")).status]).toEqual([[], "stable"]);
  });
});

describe("the timer", () => {
  test("starts one check for a slot, and one after many missed slots, which it says were missed", async () => {
    await using w = await watched({ schedule: "daily" });
    expect(await w.tick(1)).toMatchObject([{ trigger: "schedule", status: "stable" }]);
    expect(await w.tick(0)).toEqual([]);
    expect(w.titles()).toEqual([]);
    expect(await w.tick(5)).toHaveLength(1);
    expect(await w.tick(0)).toEqual([]);
    expect(w.titles().sort()).toEqual(["is overdue for a check", "is stable again"]);
  });

  test("probes once a day, and checks early when the deployment changes", async () => {
    await using w = await watched();
    const before = w.simulator.traffic("d").requests;
    expect([await w.tick(0.5), await w.tick(0.5), await w.tick(0.5)]).toEqual([[], [], []]);
    expect(w.simulator.traffic("d").requests - before).toBe(1);

    let refusals = 0;
    w.simulator.deployments.d = {
      ...steady,
      answer: (request) =>
        "temperature" in request.body && ++refusals
          ? errorResponse(400, { param: "temperature" })
          : steady.answer(request),
    };
    expect(await w.tick(1)).toMatchObject([
      { trigger: "model-change", notes: ["The deployment's temperature changed from 0 to unset."] },
    ]);
    const learnt = refusals;
    expect(await w.tick(1)).toEqual([]);
    expect(refusals).toBe(learnt);
    expect(w.titles()).toEqual(["has changed, and its agreement holds"]);
  });

  test("notices an outage and its end without waiting for the schedule", async () => {
    await using w = await watched();
    w.simulator.deployments.d = down;
    expect([await w.tick(1), await w.tick(0)]).toMatchObject([[{ status: "invalid" }], []]);
    w.simulator.deployments.d = steady;
    await w.tick(1);
    expect(w.titles()).toEqual(["could not be checked", "is stable again"]);
  });

  test("delivers later what a dead channel refused, and the other channel does not wait", async () => {
    await using w = await watched();
    w.teams.fail(503);
    const { deliveries } = await w.check(drifted);
    expect(deliveries).toMatchObject([
      { channel: "teams", status: "waiting" },
      { channel: "email", status: "accepted" },
    ]);
    expect(JSON.stringify([deliveries, w.logs])).not.toContain(w.settings.TEAMS_WEBHOOK_URL);
    await w.check(steady);
    w.teams.fail(null);
    await w.tick(0);
    await w.tick(0);
    expect([w.titles(), w.mail.received.length]).toEqual([["has drifted", "is stable again"], 2]);
  });

  test.each(["prompt", "baseline"] as const)("does not take up a %s check that someone cut off", async (trigger) => {
    await using w = await watched();
    const at = new Date(Date.now() - 60_000).toISOString();
    await monitorsIn(w.host.store).update("watch", (monitor) => {
      const request = { id: "cut-off", trigger, reason: null, rubric: null, createdAt: at, runs: [] };
      monitor.active = { ...request, execution: 1, instance: "gone", startedAt: at };
    });
    const { requests } = w.simulator.traffic("d");
    expect(await w.tick(0)).toEqual([]);
    expect(await w.client.checks("watch")).toContainEqual(
      expect.objectContaining({ id: "cut-off", status: "interrupted" }),
    );
    expect(w.simulator.traffic("d").requests).toBe(requests);
  });

  test("sends ten verdicts to read each week, and the answers show with the monitor", async () => {
    await using w = await watched();
    await w.tick(6);
    expect(w.mail.received).toEqual([]);
    await w.tick(1);
    expect(w.mail.received.map(({ text }) => text?.match(/Prompt: Question/g)?.length)).toEqual([10]);
    const [{ id }] = (await w.client.monitor("watch")).spotChecks;
    await w.client.recordReadings("watch", id, { 1: "agree", 2: "agree", 10: "disagree" });
    await expect(w.client.recordReadings("watch", id, { 3: "agree", 11: "agree" })).rejects.toMatchObject({
      status: 400,
    });
    expect((await w.client.monitor("watch")).spotChecks).toMatchObject([{ items: 10, agreed: 2, disagreed: 1 }]);
  });
});

test("a monitor cannot be frozen over, and a new baseline needs a reason and keeps the old", async () => {
  await using w = await watched();
  await expect(w.client.freeze({ name: "watch", run: w.runId, judge: "d", threshold: 0.5 })).rejects.toMatchObject({
    status: 409,
  });
  await expect(w.client.rebaseline("watch", " ")).rejects.toMatchObject({ problems: [{ field: "reason" }] });
  await w.check(drifted);
  await w.client.waitForCheck(await w.client.rebaseline("watch", "Accepted v2."));
  expect(await w.client.monitor("watch")).toMatchObject({
    status: "stable",
    threshold: 0.05,
    baselines: [{}, { reason: "Accepted v2." }],
  });
  expect((await w.check(drifted)).status).toBe("stable");
  expect(w.titles()).toEqual(["has drifted", "has a new baseline: Accepted v2."]);
});

describe("a monitor of a judge that passed alarms when", () => {
  const fewPasses = singles(1500).filter(({ label }, unit) => label === "fail" || unit < 36);
  test.each([
    [
      "the small pass side collapses",
      fewPasses,
      judge(),
      { answer: () => '{"overall":"fail"}' },
      "the units labelled pass fell 100 points",
    ],
    [
      "one small group collapses",
      pairs(200).map((row, i) => ({ ...row, group: i < 9 ? "safety" : "chat" })),
      judge(),
      judge((unit) => unit < 9),
      'group "safety" fell 100 points',
    ],
    [
      "agreement slides below the bar by less than the threshold",
      pairs(1000),
      judge((unit) => unit < 170),
      judge((unit) => unit < 215),
      "78.5%, below the bar of 80%",
    ],
  ])("%s", async (_, rows, first, later, said) => {
    await using w = await watched({ rows, first });
    expect(await w.check(later)).toMatchObject({ status: "alarm", summary: expect.stringContaining(said) });
    expect(w.titles()).toEqual(["has drifted"]);
  });

  test("agreement falls in every group, and then its summary names the overall fall alone", async () => {
    const rows = pairs(100).map((row, i) => ({ ...row, group: i < 50 ? "early" : "late" }));
    await using w = await watched({ rows, first: judge() });
    const { summary, notes } = await w.check(judge((unit) => unit % 10 === 0));
    expect(summary).toBe("Agreement on overall fell 10 points, from 100% to 90%.");
    expect(notes).toContain('Agreement on overall for group "late" fell 10 points, from 100% to 90%.');
  });

  test("its first baseline is already below the bar, but not if the judge had never passed", async () => {
    await using w = await watched();
    w.simulator.deployments.d = judge((unit) => unit < 18, { servedModel: "v2" });
    const late = await w.client.waitForCheck(await w.client.freeze({ name: "late", run: w.runId, judge: "d" }));
    expect([late.status, late.notes, (await w.client.monitor("late")).status]).toEqual([
      "alarm",
      ["The served model changed from v1 to v2."],
      "alarm",
    ]);
    expect(w.titles()).toEqual(["Judge d (monitor late) is below its bar"]);
    const failed = await w.run(pairs(50));
    expect(
      (await w.client.waitForCheck(await w.client.freeze({ name: "poor", run: failed.id, judge: "d" }))).status,
    ).toBe("stable");
  });
});

describe("an alarm is not lost", () => {
  test("when it is raised with no channel set, and it arrives before its all-clear", async () => {
    await using w = await watched();
    const channels = { ...w.settings };
    for (const name of Object.keys({ ...w.teams.settings, ...w.mail.settings })) w.settings[name] = "";
    await w.check(drifted);
    expect((await w.client.runDue()).undelivered).toMatchObject([
      { about: "monitors/watch", why: expect.stringContaining("No channel") },
    ]);
    Object.assign(w.settings, channels);
    await w.check(steady);
    expect([w.titles(), (await w.client.runDue()).undelivered]).toEqual([["has drifted", "is stable again"], []]);
  });

  test("when every channel is down for longer than three days", async () => {
    await using w = await watched();
    for (const name of Object.keys(w.mail.settings)) w.settings[name] = "";
    w.teams.fail(503);
    await w.check(drifted);
    await w.tick(4);
    await w.tick(1);
    expect((await w.client.monitor("watch")).undelivered).toMatchObject([
      { title: expect.stringContaining("has drifted"), why: expect.stringContaining("503") },
    ]);
    expect(await (await fetch((await w.client.link("monitors/watch")).url)).text()).toContain("Undelivered since");
    w.teams.fail(null);
    await w.tick(0);
    expect([w.titles(), (await w.client.monitor("watch")).undelivered]).toEqual([["has drifted"], []]);
  });
});

describe("the timer goes on", () => {
  test("past stray files and damaged records, and names the monitor that it cannot check", async () => {
    await using w = await watched({ schedule: "daily" });
    const files = {
      "._watch.json": "\0\u0005",
      "broken.json": '{"formatVersion": 1, "fro',
      "empty.json": '{"formatVersion": 2}',
    };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(w.home, "monitors", name), text);
    w.clock.aheadMs = DAY_MS;
    const { monitors } = await w.client.runDue();
    expect(monitors.map(({ monitor, check, failure }) => [monitor, check !== null, failure !== null])).toEqual([
      ["watch", true, false],
      ["empty", false, true],
      ["broken", false, true],
    ]);
    await w.client.waitForCheck({ monitor: "watch", id: monitors[0].check ?? "" });
    expect(await w.client.monitors()).toHaveLength(1);
  });

  test("past a damaged record in the doctor, which names that monitor and checks the others", async () => {
    await using w = await watched();
    writeFileSync(join(w.home, "monitors/broken.json"), '{"formatVersion": 2, "fro');
    const { ok, findings } = await w.client.diagnose();
    expect(ok).toBe(false);
    expect(findings.filter(({ ok }) => !ok)).toEqual([
      { subject: "monitor broken", ok: false, detail: expect.stringContaining("cannot be read") },
    ]);
    expect(findings).toContainEqual(expect.objectContaining({ subject: expect.stringMatching(/^deployment /) }));
  });

  test("past a message that is damaged, and says which", async () => {
    await using w = await watched();
    w.teams.fail(503);
    for (const name of Object.keys(w.mail.settings)) w.settings[name] = "";
    const { id } = await w.check(drifted);
    writeFileSync(join(w.home, "monitors/watch/messages", `${id}.json`), "{");
    w.teams.fail(null);
    await w.check(down);
    expect(w.titles()).toEqual(["could not be checked"]);
    expect((await w.client.runDue()).undelivered).toMatchObject([{ why: expect.stringContaining(`messages/${id}`) }]);
  });

  test("after a clock that was a year fast", async () => {
    await using w = await watched({ schedule: "weekly" });
    await w.tick(365);
    w.clock.aheadMs = 0;
    expect((await w.client.monitor("watch")).status).toBe("overdue");
    w.simulator.deployments.d = drifted;
    const [check] = await w.tick(0);
    expect([check.status, (await w.client.checks("watch"))[0].id, await w.tick(0)]).toEqual(["alarm", check.id, []]);
  });

  test("within the hour after a check has met an outage", async () => {
    await using w = await watched();
    expect((await w.check({ answer: () => errorResponse(403) })).status).toBe("invalid");
    w.simulator.deployments.d = steady;
    expect([await w.tick(0), await w.tick(0.02), await w.tick(0.02)]).toMatchObject([
      [],
      [{ trigger: "retry", status: "stable" }],
      [],
    ]);
  });
});

test("a check that failed for the size of its prompts is not tried again, since the same would happen", async () => {
  await using w = await watched();
  const tooLarge = { answer: () => errorResponse(429, {}, { "x-ratelimit-limit-tokens": "10" }) };
  expect((await w.check(tooLarge)).status).toBe("invalid");
  expect(await w.tick(0.02)).toEqual([]);
});

test("one budget covers all the runs of a baseline or a check, and can be raised", async () => {
  await using w = await watched({ spec: { budget: { tokens: 60_000 } } });
  const run = { run: w.runId, judge: "d" };
  await expect(w.client.freeze({ ...run, name: "tight", budget: { tokens: 25_000 } })).rejects.toMatchObject({
    problems: [{ field: "budget.tokens" }],
  });
  w.simulator.deployments.d = drifted;
  const starved = await w.client.waitForCheck(await w.client.startCheck("watch", undefined, { tokens: 25_000 }));
  expect(starved).toMatchObject({ status: "invalid", summary: expect.stringContaining("--budget-tokens") });
  const costs = await pMap(starved.runs, async (id) => (await w.client.report(id)).judges[0].cost.tokens);
  expect(total(costs, (tokens) => (tokens?.input ?? 0) + (tokens?.output ?? 0))).toBeLessThanOrEqual(25_000);
  expect((await w.client.waitForCheck(await w.client.startCheck("watch", undefined, { tokens: 60_000 }))).status).toBe(
    "alarm",
  );
  expect((await w.client.monitor("watch")).budget).toEqual({ tokens: 60_000 });
});

test("a pass against a weaker reference's ceiling does not open the gate", async () => {
  await using harness = await startHarness({ d: judge((unit) => unit < 15), weak: judge((unit) => unit < 25) });
  const against = (deployment: string) => ({
    bar: { ofCeiling: 0.9 },
    reference: { name: "r", deployment },
    judges: [{ name: "d", deployment: "d" }],
  });
  const { dataset } = await harness.client.run((await harness.run(pairs(50), against("weak"))).id);
  const ask = async (reference: string) =>
    (await harness.client.gate({ spec: specFor(dataset, [], against(reference)), judge: "d" })).open;
  expect([await ask("weak"), await ask("real")]).toEqual([true, false]);
});

test("nothing is deleted from under what uses it, and deleting it all leaves no conversation", async () => {
  await using w = await watched();
  await w.client.drawSpotCheck("watch");
  await w.reportOn(await w.client.startControl(w.runId, { control: { kind: "repeat" } }));
  const [{ id: dataset }] = await w.client.datasets();
  for (const [kind, id] of [
    ["dataset", dataset],
    ["run", w.runId],
    ["run", w.baseline.runs[0]],
  ] as const) {
    await expect(w.client.delete(kind, id)).rejects.toMatchObject({ status: 409 });
  }
  await w.client.delete("monitor", "watch");
  await w.client.delete("run", w.runId);
  await w.client.delete("dataset", dataset);
  const left = readdirSync(w.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  expect([...new Set(left.map(({ parentPath }) => relative(w.home, parentPath).split(sep)[0]))].sort()).toEqual([
    "", // The folder's .gitignore.
    "attempts",
    "labelled-sets",
    "secrets",
    "track-records",
  ]);
  expect(left.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "utf8")).join()).not.toMatch(
    /Question|GOOD/i,
  );
});
