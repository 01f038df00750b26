import { againstBar, estimate } from "../../base/wording.ts";
import type { Tone } from "./blocks.ts";
import type { UnitFilter } from "./unit-filter.ts";

export type Guide = "bar" | "threshold" | "ceiling" | "coin" | "zero";

export interface IntervalRow {
  label: string;
  /** The estimate in words, or why there is none. */
  figure: string;
  estimate: { value: number; interval: [number, number] } | null;
  tone: Tone;
  marks: Partial<Record<Guide, number | null>>;
}

export interface IntervalChart {
  type: "intervals";
  /** Rates run from 0 to 1; differences are centred on 0. */
  scale: "rate" | "difference";
  rows: IntervalRow[];
}

export interface TiePoint {
  label: string;
  slotARate: number;
  tieRate: number;
  contentBlindRate: number;
  tone: Tone;
}

export interface TieChart {
  type: "ties";
  points: TiePoint[];
}

export interface CostPoint extends Rate {
  label: string;
  /** For 1,000 units. */
  money: number;
  tone: Tone;
}

export interface CostChart {
  type: "costs";
  points: CostPoint[];
  bar: number | null;
}

export interface Histogram {
  type: "histogram";
  bins: { label: string; judge: number; trusted: number }[];
  /** The highest count in any of the histograms that stand together, so that they share a scale. */
  highest: number;
}

export interface Matrix {
  type: "matrix";
  labels: string[];
  /** A row per trusted label, and a column per judged one. */
  counts: { count: number; units?: UnitFilter }[][];
}

export type Chart = { title: string } & (IntervalChart | TieChart | CostChart | Histogram | Matrix);

type Rate = { rate: number; interval: [number, number] };

export const rateRow = (label: string, rate: Rate | null, tone: Tone, marks: IntervalRow["marks"]): IntervalRow => ({
  label,
  figure: estimate(againstBar(rate, marks.bar ?? marks.threshold ?? null)) ?? "no figure",
  estimate: rate && { value: rate.rate, interval: rate.interval },
  tone,
  marks,
});
