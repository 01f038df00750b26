import { CALLS_AT_ONCE_WITHOUT_QUOTA } from "../model/forecast.ts";
import type { Assignment } from "./assignment.ts";
import type { Progress } from "./progress.ts";

/** A wave waits for its slowest call, so each judge has several going: one slow call holds up one lane only. */
const LANES = 8;

/** The most calls that a run has in flight. They are shared out, so that no judge can take another's places. */
const CALLS_AT_ONCE = 1024;

/**
 * How many calls may be sent for each one that has come back. It is `early` until `earlyLimit` calls are sent, which
 * covers a hundred pairs, and `later` after that.
 */
const TRUST = { early: 24, earlyLimit: 208, later: 3 };

/** When a judge is ruled out, each lane has a unit in flight. If few losses are allowed, that is much of the cost. */
export const lanesFor = ({ allowedLosses }: Progress): number =>
  allowedLosses === null ? LANES : Math.max(2, Math.min(LANES, Math.ceil(allowedLosses / 3)));

interface Situation {
  assignment: Assignment;
  /** With the asking lane's last wave counted, and its claim given up. */
  progress: Progress;
  /** Infinity when no quota is known. */
  callsPerMinute: number;
}

/** Enough to keep the quota busy while lanes wait for slow calls and checkpoints, and no more. */
export function laneShare({ assignment, progress, callsPerMinute }: Situation): number {
  const busyMs = Math.max(5000, 4 * progress.latencyMs);
  const wanted = Number.isFinite(callsPerMinute) ? (callsPerMinute * busyMs) / 60_000 : CALLS_AT_ONCE_WITHOUT_QUOTA;
  const share = Math.min(wanted, CALLS_AT_ONCE / assignment.judgesAtOnce) / lanesFor(progress);
  // The first lanes back take a double share, so that a small run need not wait for the slower ones.
  return progress.tally.called <= 2 * LANES ? 2 * share : share;
}

/** Long waves get shorter toward the end, so that the lanes end together. */
function forQuota(situation: Situation, unclaimed: number): number {
  const share = laneShare(situation);
  return Math.max(share, Math.min(situation.assignment.sharesInAWave * share, unclaimed / LANES));
}

/** The more a judge has answered, the more calls it may have in flight. One that misses too often gets few. */
function forGuards({ assignment: { guards }, progress: { tally, claims } }: Situation): number {
  const { called, transportMisses, parseMisses } = tally;
  if (transportMisses > guards.transport * called || parseMisses > guards.parse * called) return called / 4 / LANES;
  const inFlight = Object.values(claims).reduce((sum, { from, to }) => sum + to - from, 0);
  return Math.max(Math.min(TRUST.early * called, TRUST.earlyLimit), TRUST.later * called) - called - inFlight;
}

/**
 * Half of the calls that it will probably take to rule the judge out. It is at least a tenth of the work done so far,
 * so that a judge that is nearly ruled out is not asked in tiny waves.
 */
function forStoppingEarly({ assignment, progress }: Situation): number {
  const { tally, allowedLosses } = progress;
  if (allowedLosses === null) return Number.POSITIVE_INFINITY;
  const lossRate = (tally.losses + 1) / (tally.scored + 2);
  const unitsToGo = (allowedLosses + 1 - tally.losses) / lossRate;
  return (Math.max(unitsToGo / 2, tally.scored / 10) * assignment.judge.orders.length) / lanesFor(progress);
}

/** The calls in a lane's next wave: whole units, and at least one. */
export function waveSize(situation: Situation, unclaimed: number): number {
  const calls = Math.min(forQuota(situation, unclaimed), forGuards(situation), forStoppingEarly(situation));
  const orders = situation.assignment.judge.orders.length;
  return Math.max(1, Math.floor(calls / orders)) * orders;
}
