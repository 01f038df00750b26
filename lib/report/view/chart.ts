import { estimate } from "../../base/wording.ts";
import type { Tone } from "./blocks.ts";

export type Guide = "bar" | "ceiling" | "coin" | "zero";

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

export interface Histogram {
  type: "histogram";
  bins: { label: string; judge: number; trusted: number }[];
}

export interface Matrix {
  type: "matrix";
  labels: string[];
  /** A row per trusted label, and a column per judged one. */
  counts: number[][];
}

export type Chart = { title: string } & (IntervalChart | TieChart | Histogram | Matrix);

type Rate = { rate: number; interval: [number, number] };

export const rateRow = (label: string, rate: Rate | null, tone: Tone, marks: IntervalRow["marks"]): IntervalRow => ({
  label,
  figure: estimate(rate) ?? "no figure",
  estimate: rate && { value: rate.rate, interval: rate.interval },
  tone,
  marks,
});
