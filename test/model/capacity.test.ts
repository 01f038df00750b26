import fc from "fast-check";
import { expect, test } from "vitest";
import { Capacity } from "../../lib/model/capacity.ts";

/** In simulated time: a probe, and then 300 calls to a server that makes them wait for one of its slots. */
function drive(slots: number, replyMs: number, timeoutMs: number) {
  const capacity = new Capacity();
  capacity.replied(capacity.send(timeoutMs), replyMs);
  const freeAt: number[] = Array(slots).fill(0);
  const flying = [];
  let [now, slowestMs] = [0, 0];
  for (let left = 300; left > 0 || flying.length > 0; ) {
    for (; left > 0 && !capacity.isFull; left--) {
      const endsAt = Math.max(now, freeAt.shift()) + replyMs;
      freeAt.push(endsAt);
      flying.push({ flight: capacity.send(timeoutMs), sentAt: now, endsAt });
    }
    const { flight, sentAt, endsAt } = flying.shift();
    now = endsAt;
    slowestMs = Math.max(slowestMs, now - sentAt);
    capacity.replied(flight, now - sentAt);
  }
  return { rounds: now / replyMs, slowestMs };
}

test("a server that queues is kept busy, and no call waits past its deadline", () => {
  const servers = [
    fc.integer({ min: 1, max: 16 }),
    fc.integer({ min: 20, max: 30_000 }),
    fc.integer({ min: 4, max: 100 }),
  ];
  fc.assert(
    fc.property(...servers, (slots, replyMs, repliesInDeadline) => {
      const { rounds, slowestMs } = drive(slots, replyMs, repliesInDeadline * replyMs);
      expect(slowestMs).toBeLessThan(repliesInDeadline * replyMs);
      // The first few rounds go on finding how much the server can take.
      expect(rounds).toBeLessThanOrEqual(Math.ceil(300 / slots) + 5);
    }),
    { seed: 1 },
  );
});

test("a server that does not queue soon has all the calls", () => {
  expect(drive(1000, 500, 52_000).rounds).toBeLessThanOrEqual(2);
  // With replies this slow, the limit about doubles in each round.
  expect(drive(1000, 61_000, 244_000).rounds).toBeLessThanOrEqual(Math.ceil(Math.log2(300)) + 1);
});
