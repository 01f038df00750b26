import type { Quota } from "./exchange.ts";

export interface Sent {
  at: number;
  tokens: number;
  refused: boolean;
}

const MINUTE = 60_000;
/** A deployment that has answered nothing but 429 for this long is not merely busy. */
const LONGEST_THROTTLE_MS = 5 * MINUTE;
/** Leaves room for requests that bunch on their way. */
const QUOTA_SHARE = 0.975;
/** How far a late timer may be made up for, without the burst that a longer memory would allow. */
const CATCH_UP_MS = 15;
/** The service starts its minute when a request arrives, a little after it is sent. */
const TRANSIT_MS = 300;
const BACK_OFF = 0.97;
/** The longest window over which Azure counts requests. */
const MEASURED_MS = 10_000;
/** A learnt rate doubles once this many calls and this much time have gone by with no 429. It starts slowly. */
const DOUBLING = { calls: 300, ms: 45_000 };

/**
 * When one deployment may next be called. Requests are spaced evenly, which suits one-second and ten-second
 * windows alike; tokens are counted over the last minute. The quota comes from headers, and a lower rate is learnt
 * from 429s: where there are no headers, or where others share the deployment. Times are in milliseconds.
 */
export class Pace {
  quota: Quota = {};
  #learntPerMinute = Number.POSITIVE_INFINITY;
  #recent: Sent[] = [];
  #recentTokens = 0;
  #lastSlot = Number.NEGATIVE_INFINITY;
  #pausedUntil = 0;
  #refusedAt: number | undefined;
  #answeredSinceRefusal = 0;
  #recovery = 1;
  #throttledSince: number | undefined;

  /** Calls of this size that fit in a minute; Infinity while no limit is known. */
  perMinute(tokens: number): number {
    return Math.min(this.#requestsPerMinute(), (this.quota.tokens ?? Number.POSITIVE_INFINITY) / tokens);
  }

  waitFor(tokens: number, now: number): number {
    if (now < this.#pausedUntil) return this.#pausedUntil - now;
    this.#learnFromRefusals(now);
    this.#forgetBefore(now - MINUTE - MEASURED_MS);
    return Math.max(0, this.#nextSlot() - now, this.#tokensFreeAt(tokens) - now);
  }

  send(tokens: number, now: number): Sent {
    const sent = { at: now, tokens, refused: false };
    this.#recent.push(sent);
    this.#recentTokens += tokens;
    this.#lastSlot = Math.max(this.#nextSlot(), now - CATCH_UP_MS);
    return sent;
  }

  /** Waiting calls should give up. Once the pause is over, one more may try. */
  isChoked(now: number): boolean {
    return now < this.#pausedUntil && now - (this.#throttledSince ?? now) > LONGEST_THROTTLE_MS;
  }

  answered(now: number): void {
    this.#throttledSince = undefined;
    const calm = Math.min(++this.#answeredSinceRefusal / DOUBLING.calls, (now - this.#pausedUntil) / DOUBLING.ms);
    this.#recovery = Math.max(this.#recovery, 2 ** (Math.max(0, calm) ** 2));
  }

  refused(sent: Sent, retryAfterMs: number, now: number): void {
    if (this.#recent.includes(sent)) this.#recentTokens -= sent.tokens;
    Object.assign(sent, { refused: true, tokens: 0 });
    // After a spell in which nothing was asked, an old refusal says nothing about this one.
    if (now > this.#pausedUntil + 2 * MINUTE) this.#throttledSince = undefined;
    this.#throttledSince ??= now;
    this.#pausedUntil = Math.max(this.#pausedUntil, now + retryAfterMs);
    this.#refusedAt ??= now;
    this.#answeredSinceRefusal = 0;
  }

  #nextSlot(): number {
    return this.#lastSlot + MINUTE / this.#requestsPerMinute();
  }

  #requestsPerMinute(): number {
    return Math.min(
      this.#learntPerMinute * this.#recovery,
      QUOTA_SHARE * (this.quota.requests ?? Number.POSITIVE_INFINITY),
    );
  }

  /**
   * Takes the rate of the calls that got through as the limit. It waits until the pause is over, when that rate is
   * known.
   */
  #learnFromRefusals(now: number): void {
    if (this.#refusedAt === undefined) return;
    const since = this.#refusedAt - MEASURED_MS;
    this.#refusedAt = undefined;
    const accepted = this.#recent.filter(({ at, refused }) => !refused && at >= since);
    // The length of the service's window is unknown, so the highest rate over any stretch that ends now is taken.
    const rateSince = ({ at }: Sent, index: number): number =>
      ((accepted.length - index) * MINUTE) / Math.max(now - at, 1000);
    const measured = accepted.reduce((most, sent, index) => Math.max(most, rateSince(sent, index)), 0) || 60;
    // Not every 429 is about our rate, so one refusal at most halves it.
    const current = this.#requestsPerMinute();
    const floor = Number.isFinite(current) ? current / 2 : 0;
    this.#learntPerMinute = Math.max(1, floor, BACK_OFF * Math.min(current, measured));
    this.#recovery = 1;
  }

  #forgetBefore(time: number): void {
    const kept = this.#recent.findIndex(({ at }) => at >= time);
    if (kept === 0) return;
    for (const { tokens } of this.#recent.splice(0, kept < 0 ? Number.POSITIVE_INFINITY : kept)) {
      this.#recentTokens -= tokens;
    }
  }

  #tokensFreeAt(tokens: number): number {
    const limit = this.quota.tokens ?? Number.POSITIVE_INFINITY;
    // A call above the whole limit can never fit. It is sent at once, for the service to refuse.
    let excess = tokens > limit ? 0 : this.#recentTokens + tokens - limit;
    let freeAt = 0;
    for (const sent of this.#recent) {
      if (excess <= 0) break;
      excess -= sent.tokens;
      freeAt = sent.at + MINUTE + TRANSIT_MS;
    }
    return freeAt;
  }
}
