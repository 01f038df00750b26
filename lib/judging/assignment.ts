import type { Dataset } from "../dataset/stored.ts";
import type { Guards } from "../judge/guards.ts";
import type { CalledJudge } from "../judge/judge.ts";
import type { Answer } from "../judge/judgment.ts";
import type { Setup } from "../model/deployment.ts";
import type { Meter } from "../model/model.ts";
import type { ReuseSource } from "./reuse.ts";

/** One execution of a run. Orchestrations pass ids like these around, and nothing larger. */
export interface RunRef {
  run: string;
  execution: number;
}

export interface JudgeRef extends RunRef {
  /** The key under which the run stores this judge's work. */
  judge: string;
}

/** Lets whoever asks for judgments stop a judge, without judging having to know what the answers are held against. */
export interface StopRule {
  /** How many of the units with these indexes may be losses before the judge is stopped. */
  allowedLosses(indexes: number[]): number;
  /** `answers` has the unit's answer in each order. */
  isLoss(index: number, answers: Answer[]): boolean;
}

/** All that judging is told: whom to ask about which units, and within what limits. It is never told why. */
export interface Assignment {
  judge: CalledJudge;
  dataset: Dataset;
  includes(index: number): boolean;
  /** A test leaves out the units that the judge wrote, or that its instructions quote. */
  isTest: boolean;
  /**
   * How many of its lane's shares a wave works through. Long waves give the engine fewer steps to store, but the guards
   * are applied only between waves.
   */
  sharesInAWave: number;
  /** The axis whose answers the stop rule is shown. */
  axis: string;
  guards: Guards;
  stopRule: StopRule | null;
  meter: Meter | undefined;
  /** How many judges share the calls that the host can have in flight. */
  judgesAtOnce: number;
  /** What an earlier probe found. Where it is fixed, a deployment that no longer takes it fails the probe. */
  inherited: { setup: Setup; isFixed: boolean } | null;
  reuse: ReuseSource | null;
  /** False once the run is cancelled, or a later execution has taken over. */
  isWanted(): Promise<boolean>;
}
