/** A call in flight. */
export interface Flight {
  /** The calls that were in flight once it was sent, itself included. */
  place: number;
  timeoutMs: number;
}

const BEFORE_ANY_REPLY = 4;
/** A reply may take this long however fast the server is, so that a fast server is soon given all its calls. */
const ALLOWED_MS = 15_000;
/** How many times as long as a lone call a reply may take besides. */
const ALLOWED_SLOWDOWN = 3;
/** The share of the time to the deadline that a call may spend in the queue. The rest is for slow and bunched calls. */
const SHARE_OF_SLACK = 1 / 3;
/** The weight of earlier replies against each new one. */
const MEMORY = 0.75;

/**
 * How many calls a server may have at once. A server with a few slots queues the other calls instead of answering
 * 429, and those time out if the queue is long. A call that was sent as one of N and took T shows that the server
 * answers at least N calls in T (Little's law), so it is given as many as it can answer well within their deadline.
 * A server that does not queue answers as fast with more calls, and so its limit keeps rising.
 */
export class Capacity {
  #inFlight = 0;
  #limit = BEFORE_ANY_REPLY;
  #places = 0;
  #latencyMs = 0;
  #loneLatencyMs: number | undefined;

  get isFull(): boolean {
    return this.#inFlight >= this.#limit;
  }

  send(timeoutMs: number): Flight {
    return { place: ++this.#inFlight, timeoutMs };
  }

  /** For a call that was refused or lost, whose time says nothing of the queue. */
  dropped(): void {
    this.#inFlight--;
  }

  /** Its true time is unknown, and is taken as twice the deadline. */
  timedOut(flight: Flight): void {
    this.#learn(flight, 2 * flight.timeoutMs);
  }

  replied(flight: Flight, latencyMs: number): void {
    if (flight.place === 1) this.#loneLatencyMs = latencyMs;
    this.#learn(flight, Math.max(1, latencyMs));
  }

  #learn({ place, timeoutMs }: Flight, latencyMs: number): void {
    this.#inFlight--;
    this.#places = MEMORY * this.#places + place;
    this.#latencyMs = MEMORY * this.#latencyMs + latencyMs;
    const lone = this.#loneLatencyMs ?? 0;
    const allowedMs = Math.min(ALLOWED_MS + ALLOWED_SLOWDOWN * lone, lone + SHARE_OF_SLACK * (timeoutMs - lone));
    this.#limit = Math.max(1, Math.round((allowedMs * this.#places) / this.#latencyMs));
  }
}
