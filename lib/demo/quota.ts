export interface Quota {
  requestsPerMinute?: number;
  /** Charged on arrival, as Azure does: the prompt's estimate plus the token cap. */
  tokensPerMinute?: number;
  /** Whether replies state the limits in `x-ratelimit-*`. Default true. A 429 always says how long to wait. */
  headers?: boolean;
}

const MINUTE_MS = 60_000;
/** What Azure has been seen to ask of a request that is larger than a whole minute's tokens. */
const DAY_MS = 86_400_000;

/** What was spent in the span of time just past. */
class Ledger {
  readonly #entries: { expires: number; amount: number }[] = [];
  #total = 0;

  spend(amount: number, expires: number): void {
    this.#entries.push({ expires, amount });
    this.#total += amount;
  }

  spent(now: number): number {
    while (this.#entries[0] && this.#entries[0].expires <= now) this.#total -= this.#entries.shift()?.amount ?? 0;
    return this.#total;
  }

  /** Milliseconds until `amount` more fits under `limit`. */
  waitFor(amount: number, limit: number, now: number): number {
    let excess = this.spent(now) + amount - limit;
    if (excess <= 0) return 0;
    for (const entry of this.#entries) {
      excess -= entry.amount;
      if (excess <= 0) return entry.expires - now;
    }
    return DAY_MS;
  }
}

/** One deployment's use of its quota. The quota comes with each request, so that it can change mid-run. */
export class QuotaMeter {
  readonly #burst = new Ledger();
  readonly #requests = new Ledger();
  readonly #tokens = new Ledger();

  admit(quota: Quota, tokens: number, now: number): { admitted: boolean; headers: Record<string, string> } {
    const { requestsPerMinute = Infinity, tokensPerMinute = Infinity } = quota;
    // Requests are limited second by second, in proportion.
    const burst = Math.max(1, Math.floor(requestsPerMinute / 60));
    const windowMs = Math.max(1000, MINUTE_MS / requestsPerMinute);
    const wait = (): number =>
      Math.ceil(Math.max(this.#burst.waitFor(1, burst, now), this.#tokens.waitFor(tokens, tokensPerMinute, now)));

    const admitted = wait() === 0;
    if (admitted) this.#tokens.spend(tokens, now + MINUTE_MS);
    // As on Azure, a refused request uses up the allowance of requests too.
    this.#burst.spend(1, now + windowMs);
    this.#requests.spend(1, now + MINUTE_MS);

    const headers: Record<string, string> = {};
    for (const [name, limit, spent] of [
      ["requests", requestsPerMinute, this.#requests.spent(now)],
      ["tokens", tokensPerMinute, this.#tokens.spent(now)],
    ] as const) {
      if (quota.headers === false || limit === Infinity) continue;
      headers[`x-ratelimit-limit-${name}`] = String(limit);
      headers[`x-ratelimit-remaining-${name}`] = String(Math.max(0, limit - spent));
    }
    if (!admitted) {
      const waitMs = wait();
      headers["retry-after-ms"] = String(waitMs);
      headers["retry-after"] = String(Math.ceil(waitMs / 1000));
    }
    return { admitted, headers };
  }
}
