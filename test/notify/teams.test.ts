import fc from "fast-check";
import { expect, test } from "vitest";
import { send } from "../../lib/notify/channels.ts";
import { startTeamsInbox } from "../support/inboxes.ts";
import { alarm, opened } from "./fixtures.ts";

async function shown(changes) {
  const inbox = await opened(startTeamsInbox);
  await send("teams", { ...alarm, ...changes }, "m1", inbox.settings);
  return inbox.received[0];
}

test("a short message is shown whole, with its link", async () => {
  const { text, link, card } = await shown({});
  expect(text).toBe("tone has drifted\nWhat moved\noverall fell from 90% to 78%\nWhat to do\nRead the flipped units.");
  expect([link, card.body[0].inlines[0].color]).toEqual([alarm.link.url, "attention"]);
});

test("Markdown and date macros stay text, and only a web address becomes a button", async () => {
  const title = "[reset](https://example.test) {{{DATE(2027-01-01T00:00:00Z)}} {{name}}";
  const { text, link } = await shown({ title, sections: [], link: { label: "Go", url: "javascript:alert(1)" } });
  expect([text.replaceAll("\u200b", ""), link]).toEqual([title, undefined]);
});

test("400 flipped units are cut short and counted, and the advice after them stays", async () => {
  const lines = Array.from({ length: 400 }, (_, i) => `unit-${i}: पहले सही, अब गलत`);
  const { text } = await shown({ sections: [{ heading: "Flipped", lines }, ...alarm.sections] });
  const listed = text.match(/^unit-/gm).length;
  expect(listed).toBeGreaterThan(100);
  expect(text).toContain(`… (${400 - listed} more lines left out)`);
  expect(text).toContain("Read the flipped units.");
});

test("a long line is cut between characters", async () => {
  const { text } = await shown({ sections: [{ heading: "Reply", lines: [`x${"😀".repeat(50_000)}`] }] });
  const [, kept, leftOut] = /^(x😀+)… \((\d+) more characters left out\)$/mu.exec(text);
  expect(kept.length + Number(leftOut)).toBe(100_001);
});

test("any message is shown", async () => {
  const inbox = await opened(startTeamsInbox);
  const part = fc.oneof(fc.constantFrom("\u0000", "😀", "{{TIME("), fc.string({ unit: "binary", maxLength: 4 }));
  const text = fc.tuple(part, fc.nat(3000)).map(([piece, times]) => piece.repeat(times));
  const many = (item) => fc.tuple(item, fc.nat(40)).map(([value, length]) => Array(length).fill(value));
  const sections = many(fc.record({ heading: text, lines: many(text) }));
  const link = fc.record({ label: text, url: fc.constant(alarm.link.url) });
  await fc.assert(
    fc.asyncProperty(fc.record({ title: text, sections, link }), async (changes) => {
      await send("teams", { ...alarm, ...changes }, "m1", inbox.settings);
      expect(inbox.received.splice(0)).toHaveLength(1);
    }),
    { seed: 7, numRuns: 30 },
  );
});

test("the inbox, like Teams, accepts what it will not show", async () => {
  const inbox = await opened(startTeamsInbox);
  const { status } = await fetch(inbox.settings.TEAMS_WEBHOOK_URL, { method: "POST", body: '{"text":"Hello"}' });
  expect([status, inbox.received]).toEqual([202, []]);
});

test("a 401 is put down to a trigger that is limited to the tenant", async () => {
  const inbox = await opened(startTeamsInbox);
  inbox.fail(401, 1);
  expect((await send("teams", alarm, "m1", inbox.settings)).detail).toMatch(/limited to your tenant.*Anyone/);
});
