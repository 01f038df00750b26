import { expect, onTestFinished, test } from "vitest";
import { answerAll, rightly, unitAt, wronglyOn } from "../rounds/support.ts";
import { commandLine } from "../support/command.ts";
import { API_KEY, type Harness, judge, pairs, singles, startHarness } from "../support/harness.ts";
import { startTeamsInbox } from "../support/inboxes.ts";

async function freeze({ client, run }: Harness, rows: object[] = singles(40)) {
  const { id } = await run(rows);
  await client.waitForCheck(await client.freeze({ run: id, judge: "d", name: "tone" }));
}

async function draw({ client }: Harness) {
  const { id } = await client.drawSpotCheck("tone");
  return { id, link: (await client.link(`monitors/tone/spot-checks/${id}`)).url };
}

const textOf = async (url: string | URL) => (await fetch(url)).text();

test("the reader answers before seeing any verdict, and only those answers are evidence", async () => {
  const teams = await startTeamsInbox();
  onTestFinished(() => teams.close());
  await using harness = await startHarness({ d: judge() }, { settings: teams.settings });
  const { client } = harness;
  await freeze(harness, pairs(40));
  const { id, link } = await draw(harness);
  expect(JSON.stringify(teams.received)).toContain("Question");
  expect(JSON.stringify(teams.received)).not.toMatch(/Simulated|judge said/);

  await client.recordReadings("tone", id, { 10: "agree" });
  const [first] = await answerAll(
    link,
    wronglyOn(() => true),
    1,
  );
  const rest = await answerAll(link);
  for (const { html } of [first, ...rest]) expect(html).not.toMatch(/Simulated|judge said/);
  expect(await textOf(link)).toMatch(/9 agreed, 1 disagreed, 0 unread.*Simulated/s);

  const persuaded = await unitAt(first.url);
  await persuaded.send(rightly(persuaded));
  expect(await client.monitor("tone")).toMatchObject({
    spotChecks: [{ agreed: 10 }],
    readers: { hits: 8, n: 9, bar: 0.8, isBelowBar: false },
  });
  expect(teams.received).toHaveLength(1);
});

test("readers who show the judge to be below its bar raise an alarm", async () => {
  const teams = await startTeamsInbox();
  onTestFinished(() => teams.close());
  await using harness = await startHarness({ d: judge() }, { settings: teams.settings });
  await freeze(harness);
  await answerAll(
    (await draw(harness)).link,
    wronglyOn(() => true),
  );
  expect(JSON.stringify(teams.received.slice(1))).toMatch(/Readers disagree with judge d.*0 of 10 units/);
  expect(await textOf((await harness.client.link("monitors/tone")).url)).toContain("below the bar of 80%");
});

test("two people at once both keep their answers, and neither puts the other's back", async () => {
  await using harness = await startHarness({ d: judge() });
  await freeze(harness);
  const { id, link } = await draw(harness);
  const [one, stale, ninth] = await Promise.all([0, 0, 8].map((item) => unitAt(`${link}&item=${item}`)));
  await one.send({ "label-0": one.wrong });
  await ninth.send(rightly(ninth));
  expect((await stale.send(rightly(stale))).headers.get("location")).toContain("refused");
  const { items } = await harness.client.recordReadings("tone", id, {});
  expect([items[0].reading, items[8].reading]).toEqual(["disagree", "agree"]);
});

test("an answer that meets an expired link is said not to be saved, and the earlier ones are kept", async () => {
  await using harness = await startHarness({ d: judge() });
  await freeze(harness);
  const { link } = await draw(harness);
  await answerAll(link, rightly, 3);
  const open = await unitAt(link);
  harness.clock.aheadMs += 25 * 3_600_000;
  expect(await (await open.send(rightly(open))).text()).toContain("was not saved");
  expect((await harness.client.monitor("tone")).spotChecks).toMatchObject([{ agreed: 3 }]);
});

test("the first of thirteen can still be reached", async () => {
  await using harness = await startHarness({ d: judge() });
  await freeze(harness, singles(12));
  const { id } = await draw(harness);
  for (let week = 0; week < 12; week++) await draw(harness);
  expect((await harness.client.spotChecks("tone")).at(-1)).toMatchObject({ id });
  const { url } = await harness.client.link("monitors/tone");
  const all = /href="([^"]+)">All spot checks/.exec(await textOf(url))?.[1];
  expect(await textOf(new URL(all, url))).toContain(`spot-checks/${id}?`);
});

test("the command draws the first spot check, and then shows the same one", async () => {
  await using harness = await startHarness({ d: judge() });
  await freeze(harness, singles(12));
  using cli = commandLine({ JUDGEPROOF_URL: harness.url, JUDGEPROOF_KEY: API_KEY });
  const first = await cli.run("spot-check", "tone", "--json");
  const second = await cli.run("spot-check", "tone", "--agree", "1", "--json");
  expect([first.code, second.json().id, second.json().items[0].reading]).toEqual([0, first.json().id, "agree"]);
});
