import { expect, test } from "vitest";
import { QuotaMeter } from "../../lib/demo/quota.ts";

/** The wait that each request is told, or 0 when it is let in. */
function waits(quota, times, tokens = 1) {
  const meter = new QuotaMeter();
  return times.map((now) => Number(meter.admit(quota, tokens, now).headers["retry-after-ms"] ?? 0));
}

test("120 requests a minute is two in any second", () => {
  expect(waits({ requestsPerMinute: 120 }, [0, 400, 1000, 1100])).toEqual([0, 0, 0, 900]);
});

test("a refusal that counts keeps the window full", () => {
  // At 1000 the requests of 400 and 700 are still in the window; with its own, room comes when that of 700 leaves.
  expect(waits({ requestsPerMinute: 120 }, [0, 400, 700, 1000, 1700])).toEqual([0, 0, 700, 700, 0]);
});

test("tokens come back after a minute, and a request above the limit never fits", () => {
  expect(waits({ tokensPerMinute: 1000 }, [0, 5000, 20_000, 60_000], 400)).toEqual([0, 0, 40_000, 0]);
  expect(waits({ tokensPerMinute: 1000 }, [0], 1001)).toEqual([86_400_000]);
});

test("the limits are stated unless that is turned off", () => {
  expect(new QuotaMeter().admit({ requestsPerMinute: 60, tokensPerMinute: 900 }, 250, 0).headers).toEqual({
    "x-ratelimit-limit-requests": "60",
    "x-ratelimit-remaining-requests": "59",
    "x-ratelimit-limit-tokens": "900",
    "x-ratelimit-remaining-tokens": "650",
  });
  expect(new QuotaMeter().admit({ requestsPerMinute: 60, headers: false }, 250, 0).headers).toEqual({});
});
