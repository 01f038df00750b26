// How a panel's answer on one unit follows from its members' judgments.

import { median } from "simple-statistics";
import { entry } from "../../base/json.ts";
import type { Label } from "../../dataset/label.ts";
import type { Judge, PanelJudge, SingleJudge } from "../../judge/judge.ts";
import type { Judgment, Outcome } from "../../judge/judgment.ts";
import { answerFor, NO_CALL, rationaleOf } from "../../judge/judgment.ts";
import { singlesIn } from "../../judge/panel.ts";
import type { Spec } from "../../spec/spec.ts";
import { decidingAxes } from "../../spec/spec.ts";
import { count } from "../../stats/share.ts";
import type { Decision } from "./decisions.ts";
import { decisionOf, pickOf } from "./decisions.ts";

/** A single judge's judgments on the unit, by order. There are fewer while it has not been asked in every order. */
export type JudgmentsOf = (single: SingleJudge) => Judgment[];

export interface Ballot {
  single: SingleJudge;
  judgments: Judgment[];
}

export interface Consultation {
  /** The judge's own, by order. A panel has none while it waits for a member. */
  judgments: Judgment[];
  /** The single judges whose answers it needed, with those that they have given. */
  consulted: Ballot[];
  /** A cascade went past its first stage. */
  isEscalated: boolean;
}

/** What the judge makes of the unit on one axis, with its orders put together. Null when it missed in any of them. */
export function labelFrom(judge: Judge, judgments: Judgment[], axis: string): Label | null {
  const picks = judgments.flatMap(({ outcome, order }) => {
    const answer = outcome.kind === "verdict" ? entry(outcome.answers, axis) : undefined;
    return answer === undefined ? [] : pickOf(answer, order);
  });
  const [first, second = first] = picks;
  if (first === undefined || picks.length < judge.orders.length) return null;
  return first === second ? first : "tie";
}

/** The same, with a score read as a pass or a fail. */
export function decisionFrom(judge: Judge, judgments: Judgment[], axis: string, spec: Spec): Decision | null {
  const label = labelFrom(judge, judgments, axis);
  return label === null ? null : decisionOf(label, spec);
}

/** Null is a miss. A member's own miss or tie abstains. */
function countVotes(votes: (Label | null)[], spec: Spec): Label | null {
  const given = votes.filter((vote) => vote !== null);
  const decisions = given.map((vote) => decisionOf(vote, spec));
  const lead = (one: Decision, other: Decision): number =>
    count(decisions, (decision) => decision === one) - count(decisions, (decision) => decision === other);
  if (given.length === 0) return null;
  if (decisions.some((decision) => decision !== "pass" && decision !== "fail")) {
    return lead("a", "b") > 0 ? "a" : lead("a", "b") < 0 ? "b" : "tie";
  }
  if (lead("pass", "fail") === 0) return null;
  if (given.every((vote) => typeof vote === "number")) return median(given);
  return lead("pass", "fail") > 0 ? "pass" : "fail";
}

/** A miss of the whole vote is its members' miss where none of them answered, and otherwise an even split. */
function missOf(cast: Judgment[]): Outcome {
  const [first] = cast;
  const nobodyAnswered = cast.every(({ outcome }) => outcome.kind !== "verdict");
  return first && nobodyAnswered ? first.outcome : { kind: "parse-miss", cause: "split" };
}

function voteOn(vote: PanelJudge, spec: Spec, ballots: Ballot[]): Judgment[] {
  if (ballots.some(({ single, judgments }) => judgments.length < single.orders.length)) return [];
  const labels = spec.axes.flatMap((axis) => {
    const label = countVotes(
      ballots.map(({ single, judgments }) => labelFrom(single, judgments, axis)),
      spec,
    );
    return label === null ? [] : { axis, label };
  });
  return vote.orders.map((order) => {
    const cast = ballots.flatMap(({ judgments }) => judgments[order] ?? []);
    const reasons = ballots.flatMap(({ single }, place) => {
      const reason = cast[place] && rationaleOf(cast[place]);
      return reason ? `${single.name}: ${reason}` : [];
    });
    const answers = Object.fromEntries(labels.map(({ axis, label }) => [axis, answerFor(label, order)]));
    const outcome: Outcome =
      labels.length > 0 ? { kind: "verdict", answers, rationale: reasons.join("\n") || null } : missOf(cast);
    return { unit: cast[0]?.unit ?? "", order, outcome, reply: null, ...NO_CALL };
  });
}

/** A judge is sure when it names a response in both orders, or gives any pass or fail. A vote must be unanimous too. */
function isSure(ballots: Ballot[], spec: Spec): boolean {
  return decidingAxes(spec).every((axis) => {
    const decisions = ballots.map(({ single, judgments }) => decisionFrom(single, judgments, axis, spec) ?? "tie");
    return decisions.every((decision) => decision !== "tie" && decision === decisions[0]);
  });
}

/**
 * Gives any judge's answer on one unit. A cascade looks no further than the first stage that is sure, or unanswered.
 */
export function consult(judge: Judge, spec: Spec, judgmentsOf: JudgmentsOf): Consultation {
  if (judge.kind !== "panel" || judge.rule === "vote") {
    const consulted = singlesIn(judge).map((single) => ({ single, judgments: judgmentsOf(single) }));
    const judgments = judge.kind === "panel" ? voteOn(judge, spec, consulted) : (consulted[0]?.judgments ?? []);
    return { judgments, consulted, isEscalated: false };
  }
  const consulted = new Map<string, Ballot>();
  let last = { judgments: [] as Judgment[], isEscalated: false };
  for (const [place, stage] of judge.members.entries()) {
    const answer = consult(stage, spec, judgmentsOf);
    for (const ballot of answer.consulted) consulted.set(ballot.single.name, ballot);
    const isAnswered = answer.judgments.length === judge.orders.length;
    const judgments = answer.judgments.map(({ reusedFrom, ...judgment }) => ({ ...judgment, ...NO_CALL }));
    last = { judgments: isAnswered ? judgments : [], isEscalated: place > 0 };
    if (!isAnswered || isSure(answer.consulted, spec)) break;
  }
  return { ...last, consulted: [...consulted.values()] };
}
