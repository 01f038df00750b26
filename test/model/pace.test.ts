import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Pace } from "../../lib/model/pace.ts";

interface Service {
  perMinute: number;
  windowMs: number;
  headers: boolean;
  processes?: number;
}

/** In simulated time: a sliding window in which refused requests count too, and answers that take 30 ms to arrive. */
function drive({ perMinute, windowMs, headers, processes = 1 }: Service, calls: number) {
  const paces = Array.from({ length: processes }, () =>
    Object.assign(new Pace(), headers && { quota: { requests: perMinute } }),
  );
  const inFlight = paces.map(() => 0);
  let window: number[] = [];
  const due = new Map<number, (() => void)[]>();
  let [accepted, refused, now] = [0, 0, 0];
  for (; accepted < calls; now++) {
    for (const arrive of due.get(now) ?? []) arrive();
    window = window[0] <= now - windowMs ? window.filter((at) => at > now - windowMs) : window;
    for (const [index, pace] of paces.entries()) {
      if (inFlight[index] >= 48 || pace.waitFor(100, now) > 0) continue;
      const sent = pace.send(100, now);
      const excess = window.push(now) - (perMinute * windowMs) / 60_000;
      const wait = excess > 0 ? window[Math.ceil(excess) - 1] + windowMs - now : 0;
      wait > 0 ? refused++ : accepted++;
      inFlight[index]++;
      const at = now + (wait > 0 ? 30 : 500);
      const arrive = () => {
        inFlight[index]--;
        wait > 0 ? pace.refused(sent, wait, at) : pace.answered(at);
      };
      due.set(at, [...(due.get(at) ?? []), arrive]);
    }
  }
  return { shareOfQuota: calls / perMinute / (now / 60_000), shareRefused: refused / calls };
}

describe.each([1000, 10_000])("with a window of %i ms", (windowMs) => {
  test("headers give nearly all the quota, and no 429", () => {
    const { shareOfQuota, shareRefused } = drive({ perMinute: 1200, windowMs, headers: true }, 2000);
    expect(shareOfQuota).toBeGreaterThan(0.96);
    expect(shareRefused).toBe(0);
  });

  test.each([300, 1200, 3000])("429s alone reveal a quota of %i", (perMinute) => {
    const { shareOfQuota, shareRefused } = drive({ perMinute, windowMs, headers: false }, 3000);
    expect(shareOfQuota).toBeGreaterThan(0.8);
    expect(shareRefused).toBeLessThan(0.05);
  });

  test("three processes that each read the whole quota from the headers come to share it", () => {
    const { shareOfQuota, shareRefused } = drive({ perMinute: 1200, windowMs, headers: true, processes: 3 }, 3000);
    expect(shareOfQuota).toBeGreaterThan(0.75);
    expect(shareRefused).toBeLessThan(0.05);
  });
});

test("no minute holds more tokens than the quota", () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 5000 }), { maxLength: 200 }), (sizes) => {
      const pace = Object.assign(new Pace(), { quota: { tokens: 10_000 } });
      let now = 0;
      const sent = sizes.map((tokens) => {
        now += pace.waitFor(tokens, now);
        return pace.send(tokens, now);
      });
      for (const last of sent) {
        const minute = sent.filter(({ at }) => at <= last.at && at > last.at - 60_000);
        expect(minute.reduce((sum, { tokens }) => sum + tokens, 0)).toBeLessThanOrEqual(10_000);
      }
    }),
    { seed: 1 },
  );
});

test("five minutes of nothing but 429 is given up on, and an hour-old 429 is not held against a new one", () => {
  const pace = new Pace();
  const refuseAt = (minute: number) => {
    pace.refused(pace.send(1, minute * 60_000), 60_000, minute * 60_000);
    return pace.isChoked(minute * 60_000 + 1);
  };
  expect([0, 1, 2, 3, 4, 5, 65].map(refuseAt)).toEqual([false, false, false, false, false, true, false]);
});
