import { decode } from "hono/jwt";
import { describe, expect, onTestFinished, test } from "vitest";
import { monitorsIn } from "../../lib/monitor/monitor.ts";
import { runsIn } from "../../lib/run/run.ts";
import type { Store } from "../../lib/store/store.ts";
import { openRound, unlabelled } from "../rounds/support.ts";
import {
  API_KEY,
  errorResponse,
  fileOf,
  type Harness,
  judge,
  pairs,
  singles,
  startHarness,
} from "../support/harness.ts";
import { crawl, linksOn, pageOf, textOf } from "../support/pages.ts";

const HOUR_MS = 3_600_000;

async function started(...given: Parameters<typeof startHarness>) {
  const harness = await startHarness(...given);
  onTestFinished(() => harness[Symbol.asyncDispose]());
  return harness;
}

/** A run, a monitor that was frozen from it, and a spot check. */
async function watched({ client, run }: Harness, rows: object[] = singles(12)) {
  const { id } = await run(rows);
  const baseline = await client.waitForCheck(await client.freeze({ run: id, judge: "steady", name: "tone" }));
  const spotCheck = await client.drawSpotCheck("tone");
  return {
    home: "home",
    runs: "runs",
    run: `runs/${id}`,
    report: `runs/${id}/report`,
    monitors: "monitors",
    monitor: "monitors/tone",
    check: `monitors/tone/checks/${baseline.id}`,
    spotCheck: `monitors/tone/spot-checks/${spotCheck.id}`,
  };
}

const linkTo = async ({ client }: Harness, page: string, hours?: number) => (await client.link(page, hours)).url;
const post = (url: string, body: string) => fetch(url, { method: "POST", body, redirect: "manual" });

const runsAmong = (links: URL[]) => links.map(pageOf).filter((page) => page.startsWith("runs/"));

describe("a link", () => {
  test("opens its own page, and no other", async () => {
    const harness = await started({ steady: judge() });
    const pages = Object.values(await watched(harness));
    for (const signed of pages) {
      const { search } = new URL(await linkTo(harness, signed));
      const responses = await Promise.all(pages.map((page) => fetch(`${harness.url}/view/${page}${search}`)));
      expect(responses.map(({ status }) => status)).toEqual(pages.map((page) => (page === signed ? 200 : 403)));
    }
  });

  test("is refused alike when it is missing, cut short or the function key, whatever exists", async () => {
    const harness = await started({ steady: judge() });
    const { run } = await watched(harness);
    const link = await linkTo(harness, run, 1);
    const bare = `${harness.url}/view/${run}`;
    const refused = [
      await fetch(bare),
      await fetch(link.slice(0, -5)),
      await fetch(`${bare}?token=${API_KEY}&code=${API_KEY}`, { headers: { "x-functions-key": API_KEY } }),
      await fetch(`${harness.url}/view/runs/no-such-run`),
      await fetch(`${harness.url}/view/no-such-page`),
      await fetch(`${harness.url}/view`),
      await fetch(harness.url),
    ];

    expect(refused.map(({ status }) => status)).toEqual(refused.map(() => 403));
    const bodies = new Set(await Promise.all(refused.map((response) => response.text())));
    expect([...bodies]).toEqual([expect.stringContaining("judgeproof link")]);
  });

  test("says when it has expired, and that what was sent with it was not saved", async () => {
    const harness = await started({ steady: judge() });
    const { spotCheck } = await watched(harness);
    const link = await linkTo(harness, spotCheck, 1);
    harness.clock.aheadMs = HOUR_MS;
    const [read, sent] = [await fetch(link), await post(link, "1=agree")];
    expect([read.status, sent.status]).toEqual([403, 403]);
    expect(await read.text()).toMatch(/This link has expired<\/h1><p>Ask/);
    expect(await sent.text()).toContain("was not saved");
  });

  test("never opens a later monitor of the same name, nor a page beneath it", async () => {
    const harness = await started({ steady: judge() });
    const early = await linkTo(harness, "monitors/tone");
    const { monitors, monitor, spotCheck } = await watched(harness);
    const [listed] = await linksOn(await linkTo(harness, monitors));
    const old = [await linkTo(harness, monitor), listed, ...(await linksOn(listed))];
    const answer = await linkTo(harness, spotCheck);
    await harness.client.delete("monitor", "tone");
    expect(await textOf(listed)).toContain("has been deleted");

    await watched(harness);
    for (const link of [early, ...old]) expect((await fetch(link)).status).toBe(410);
    expect((await post(answer, "1=agree")).status).toBe(410);
    expect((await fetch(await linkTo(harness, monitor))).status).toBe(200);
  });

  test("from before monitors had stamps opens its monitor still, and no later one", async () => {
    const harness = await started({ steady: judge() });
    const { monitor } = await watched(harness);
    await monitorsIn(harness.host.store).update("tone", (draft) => delete draft.stamp);
    const link = await linkTo(harness, monitor);
    expect(Object.keys(decode(new URL(link).searchParams.get("token") ?? "").payload)).toEqual(["page", "exp"]);
    expect((await fetch(link)).status).toBe(200);
    await harness.client.delete("monitor", "tone");
    await watched(harness);
    expect((await fetch(link)).status).toBe(410);
  });

  test("keeps the path of the public address, and so do the links on its page", async () => {
    const harness = await started({ steady: judge() });
    const { monitor, check } = await watched(harness);
    harness.settings.JUDGEPROOF_PUBLIC_URL = "https://tools.example.test/judges/";
    const link = new URL(await linkTo(harness, monitor));
    expect(link.pathname).toBe("/judges/view/monitors/tone");
    const [, address] =
      /href="([^"]*checks\/[^"]+)"/.exec(await textOf(`${harness.url}/view/${monitor}${link.search}`)) ?? [];
    expect(new URL(address, link).pathname).toBe(`/judges/view/${check}`);
  });

  test("hands out links only to pages beneath it, which expire when it does", async () => {
    const harness = await started({ steady: judge() });
    const { home, ...pages } = await watched(harness);
    const roots = [new URL(await linkTo(harness, "runs", 2)), new URL(await linkTo(harness, "monitors", 2))];
    harness.clock.aheadMs = HOUR_MS;

    const reached = new Map(roots.map((url) => [pageOf(url), url]));
    for (const [page, url] of reached) {
      expect((await fetch(url)).status).toBe(200);
      for (const link of await linksOn(url)) {
        expect(`${pageOf(link)}/`.startsWith(`${page}/`), `${page} links to ${pageOf(link)}`).toBe(true);
        reached.set(pageOf(link), link);
      }
    }
    expect([...reached.keys()]).toEqual(expect.arrayContaining(Object.values(pages)));

    harness.clock.aheadMs = 2 * HOUR_MS;
    for (const url of reached.values()) expect((await fetch(url)).status).toBe(403);
  });
});

test("pages, refusals and redirects are not cached, framed, sniffed or given as a referrer", async () => {
  const harness = await started({ steady: judge() });
  const pages = await watched(harness);
  const links = await Promise.all([...Object.values(pages), "runs/gone"].map((page) => linkTo(harness, page)));
  const responses = await Promise.all([...links, `${harness.url}/view/runs`].map((link) => fetch(link)));
  responses.push(await post(`${await linkTo(harness, pages.spotCheck)}&item=0`, "label-0=pass"));
  for (const { headers } of responses) {
    expect(Object.fromEntries(headers)).toMatchObject({
      "cache-control": "no-store",
      "referrer-policy": "no-referrer",
      "x-frame-options": "DENY",
      "x-content-type-options": "nosniff",
      "content-security-policy": "frame-ancestors 'none'",
    });
  }
  for (const response of responses.filter(({ status }) => status !== 303)) {
    expect(await response.text()).toMatch(
      /<head><meta charset="utf-8"\/><meta http-equiv="Content-Security-Policy" content="default-src &#39;none&#39;;/,
    );
  }
});

test("a valid link to nothing, or with a bad query, says what is wrong", async () => {
  const harness = await started({ steady: judge() });
  const { run } = await watched(harness);
  const cases = [
    ["runs/gone", "", 404, "There is no run gone. It has been deleted"],
    ["monitors/constructor", "", 404, "There is no monitor constructor."],
    ["monitors/tone/checks/gone", "", 404, "There is no check gone."],
    ["monitors/tone/spot-checks/gone", "", 404, "There is no spot check gone."],
    [`${run}${"0".repeat(60)}`, "", 404, "Nothing can have that id."],
    ["runs", "&after=../secrets", 400, "<code>after</code> must be up to 60 letters"],
  ] as const;
  for (const [page, query, status, words] of cases) {
    const response = await fetch((await linkTo(harness, page)) + query);
    expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(words)]);
  }
});

test("a failure of storage goes to the log, and not to the reader", async () => {
  const list = () => Promise.reject(new Error("account teamstore is down"));
  const harness = await started({}, { wrapStore: (store) => ({ ...store, records: { ...store.records, list } }) });
  const response = await fetch(await linkTo(harness, "runs"));
  expect(response.status).toBe(500);
  expect(await response.text()).not.toContain("teamstore");
  expect(harness.logs.join()).toContain("account teamstore is down");
});

test("only the report reads judgments", async () => {
  let scans = 0;
  const counting = (store: Store): Store => {
    function scan(path: string) {
      scans++;
      return store.logs.scan(path);
    }
    return { ...store, logs: { ...store.logs, scan } };
  };
  const harness = await started({ steady: judge() }, { wrapStore: counting });
  const { report, ...others } = await watched(harness);
  scans = 0;
  for (const page of Object.values(others)) await textOf(await linkTo(harness, page));
  expect(scans).toBe(0);
  await textOf(await linkTo(harness, report));
  expect(scans).toBeGreaterThan(0);
});

test("runs are listed newest first, fifty to a page", async () => {
  const harness = await started({ steady: judge() });
  const ids = [];
  for (let made = 0; made < 52; made++) ids.unshift(`runs/${(await harness.run(singles(2))).id}`);
  const first = await linksOn(await linkTo(harness, "runs"));
  expect(runsAmong(first)).toEqual(ids.slice(0, 50));
  expect(runsAmong(await linksOn(first.at(-1) as URL))).toEqual(ids.slice(50));
});

test("however many runs monitors have made, those that people started come first, and the rest are a link away", async () => {
  const harness = await started({ steady: judge() });
  const { run } = await watched(harness, singles(3));
  const runs = runsIn(harness.host.store);
  const [ofCheck] = await runs.all();
  // More than are read at a time.
  const ids = Array.from({ length: 510 }, (_, index) => `${ofCheck.id}-${1000 + index}`);
  await Promise.all(ids.map((id) => runs.create(id, { ...ofCheck, id })));

  const links = await linksOn(await linkTo(harness, "runs"));
  expect(runsAmong(links)).toEqual([run]);
  expect(runsAmong(await linksOn(await linkTo(harness, "home")))).toEqual([run]);
  const checks = await linksOn(links.find(({ searchParams }) => searchParams.get("list") === "checks") as URL);
  const listed = [...runsAmong(checks), ...runsAmong(await linksOn(checks.at(-1) as URL))];
  expect(listed).toEqual(
    ids
      .toReversed()
      .slice(0, 100)
      .map((id) => `runs/${id}`),
  );
});

test("the home page leads to every other", async () => {
  const harness = await started({ steady: judge() });
  const pages = Object.values(await watched(harness));
  const reached = [...(await crawl(await linkTo(harness, "home"))).keys()].map((name) => name.split(" ")[0]);
  expect(reached).toEqual(expect.arrayContaining(pages));
});

test("the home page lists gradings and rounds, each under its own heading", async () => {
  const harness = await started({ steady: judge() });
  const { client } = harness;
  const { id: run } = await harness.run(singles(60));
  const round = await openRound(harness, unlabelled(singles(6)));
  const { id: dataset } = await client.uploadDataset([fileOf(unlabelled(singles(6)))]);
  const grading = await client.waitForRun((await client.startGrading({ judge: { run, judge: "steady" }, dataset })).id);
  const sections = (await textOf(await linkTo(harness, "home"))).split("<h2>").slice(1);
  const listed = sections.map((html) => [html.split("<")[0], ...(html.match(/(?<=href=")\w+\/[\w-]+/g) ?? [])]);
  expect(listed).toEqual([
    ["Monitors"],
    ["Runs", `runs/${run}`],
    ["Gradings", `runs/${grading.id}`],
    ["Rounds", `rounds/${round.id}`],
  ]);
});

test("a monitor whose record is damaged is listed as such", async () => {
  const harness = await started({});
  await harness.host.store.records.put("monitors", "tone", "{", null);
  expect(await textOf(await linkTo(harness, "home"))).toMatch(/DAMAGED.*>tone<.*Restore the record/);
});

test.each([
  ["judge", { judges: [{ name: "gone", deployment: "gone" }] }, "NO RESULT"],
  ["reference", { reference: { name: "gone", deployment: "gone" } }, "PASS"],
  [
    "reference, which the bar needs,",
    { reference: { name: "gone", deployment: "gone" }, bar: { ofCeiling: 0.9 } },
    "NO RESULT",
  ],
])("a run whose %s is invalid gives the cause and the remedy", async (_, spec, badge) => {
  const harness = await started({ steady: judge() });
  const { id } = await harness.run(pairs(40), spec);
  const page = await textOf(await linkTo(harness, `runs/${id}`));
  expect(page).toMatch(/gone<\/bdi> has no valid result.*<blockquote.*404.*Check the deployment&#39;s name/s);
  for (const html of [page, await textOf(await linkTo(harness, "runs"))]) {
    expect(/class="badge \w+">([^<]+)/.exec(html)?.[1]).toBe(badge);
  }
});

test("a run whose judge awaits the holdout is listed as unconfirmed", async () => {
  const harness = await started({ steady: judge() });
  await harness.run(singles(200), { holdout: 0.5 });
  expect((await textOf(await linkTo(harness, "runs"))).match(/(?<=class="badge \w+">)[^<]+/g)).toEqual(["UNCONFIRMED"]);
});

test("nothing about a monitor's check says to resume it", async () => {
  const harness = await started({ steady: judge() });
  await watched(harness);
  harness.simulator.deployments.steady = { answer: () => errorResponse(401) };
  await harness.client.waitForCheck(await harness.client.startCheck("tone"));
  const shown = [...(await crawl(await linkTo(harness, "home"))).values()].join();
  expect(shown).toContain("then check the monitor again");
  expect(shown).not.toMatch(/resume/i);
});

test("during a resume the link to the report shows the run's progress, and then the report", async () => {
  const harness = await started({ steady: { answer: () => errorResponse(404) } });
  const { id } = await harness.run(singles(12));
  const link = await linkTo(harness, `runs/${id}/report`);
  harness.simulator.deployments.steady = judge(undefined, { latencyMs: 200 });
  await harness.client.resume(id);
  const waiting = await fetch(link);
  expect([waiting.status, waiting.headers.get("refresh")]).toEqual([200, "3"]);
  expect(await waiting.text()).toMatch(/will show the report once the run has ended.*<progress/);
  await harness.client.waitForRun(id);
  expect(await textOf(link)).toContain("from the stored judgments of run");
});

test("a check's pages show every flipped unit once, the losses first", async () => {
  const harness = await started({ steady: judge((unit) => unit < 10) });
  await watched(harness, singles(110));
  harness.simulator.deployments.steady = judge((unit) => unit >= 10);
  const { id } = await harness.client.waitForCheck(await harness.client.startCheck("tone"));

  const link = await linkTo(harness, `monitors/tone/checks/${id}`);
  const [next] = await linksOn(link);
  const unitsOn = async (url: string | URL) =>
    [...(await textOf(url)).matchAll(/Question (\d+)/g)].map(([, unit]) => Number(unit)).sort((a, b) => a - b);
  expect(await unitsOn(link)).toEqual(Array.from({ length: 100 }, (_, index) => index + 10));
  expect(await unitsOn(next as URL)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
});

test("a monitor's older checks, and their chart, are a page further on", async () => {
  const harness = await started({ steady: judge() });
  const { monitor, check: baseline } = await watched(harness, singles(3));
  for (let made = 0; made < 30; made++) await harness.client.waitForCheck(await harness.client.startCheck("tone"));
  const link = await linkTo(harness, monitor);
  const older = (await linksOn(link)).find(({ searchParams }) => searchParams.has("after")) as URL;
  expect(await textOf(link)).not.toContain("Baseline measured");
  expect(await textOf(older)).toContain("Baseline measured, 100%");
  expect(new Set((await linksOn(older)).map(pageOf).filter((page) => page.includes("/checks/")))).toEqual(
    new Set([baseline]),
  );
});

test("a monitor whose baseline failed has no chart, and says what to do", async () => {
  const harness = await started({ steady: judge() });
  const { id } = await harness.run(singles(12));
  harness.simulator.deployments = {};
  await harness.client.waitForCheck(await harness.client.freeze({ run: id, judge: "steady", name: "tone" }));
  const page = await textOf(await linkTo(harness, "monitors/tone"));
  expect(page).toContain("judgeproof rebaseline tone");
  expect(page).not.toContain("<figure");
});

test("a control's page shows no PASS, since it qualifies nobody", async () => {
  const harness = await started({ steady: judge() });
  const { id } = await harness.run(pairs(40));
  const control = await harness.client.startControl(id, { control: { kind: "repeat" } });
  await harness.client.waitForRun(control.id);
  expect(await textOf(await linkTo(harness, `runs/${id}`))).toContain(">PASS<");
  expect(await textOf(await linkTo(harness, `runs/${control.id}`))).not.toContain(">PASS<");
});

test("a monitor shows that it is overdue although no timer has run", async () => {
  const harness = await started({ steady: judge() });
  const { monitor } = await watched(harness);
  harness.clock.aheadMs = 40 * 24 * HOUR_MS;
  expect(await textOf(await linkTo(harness, monitor))).toContain("A check is overdue");
});
