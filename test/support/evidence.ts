import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";
import type { Evidence } from "../../lib/analysis/evidence.ts";
import type { DatasetSummary } from "../../lib/dataset/dataset.ts";
import type { Label } from "../../lib/dataset/label.ts";
import { type Kind, type Order, ordersOf, type Unit } from "../../lib/dataset/unit.ts";
import type { Halt } from "../../lib/judge/guards.ts";
import type { JudgeSpec } from "../../lib/judge/judge.ts";
import type { Answer, Judgment, Outcome } from "../../lib/judge/judgment.ts";
import { type SpecInput, specSchema } from "../../lib/spec/spec.ts";

/** What a simulated judge says: an answer, a whole outcome such as a miss, or undefined for a call never made. */
export type Behaviour = (unit: Unit, order: Order, axis: string) => Answer | Outcome | undefined;

export interface SimulatedJudge extends Partial<JudgeSpec> {
  /** Left out for a recorded judge, and for one that was never started. */
  says?: Behaviour;
  halt?: Halt;
  servedModel?: string;
}

export interface Scenario extends Partial<Pick<Evidence, "id" | "registration" | "earlierAttempts" | "controls">> {
  units: Unit[];
  judges: Record<string, Behaviour | SimulatedJudge>;
  reference?: Behaviour | SimulatedJudge;
  spec?: Partial<SpecInput>;
  dataset?: Partial<DatasetSummary>;
}

export const AT = "2026-08-15T10:00:00.000Z";
export const TIMEOUT: Outcome = { kind: "transport-miss", cause: "timeout", detail: "No reply in 45 s." };
export const PROSE: Outcome = { kind: "parse-miss", cause: "prose" };

export function seeded(seed: number): () => number {
  const generator = mersenne(seed);
  return () => uniformFloat64(generator);
}

/** `labelled({ a: 2, tie: 1 })` is a, a, tie. */
export function labelled(counts: Partial<Record<Exclude<Label, number>, number>>): Label[] {
  return Object.entries(counts).flatMap(([label, count]) => Array<Label>(count).fill(label as Label));
}

/** A unit per label: pairs for a, b and tie, and single responses otherwise. Its `row` is its place in the list. */
export function unitsOf(labels: Label[], extra: (row: number, label: Label) => Partial<Unit> = () => ({})): Unit[] {
  return labels.map((label, row) => ({
    id: `u${row}`,
    row,
    prompt: `Question ${row}`,
    responses: (isPair(label) ? ["a", "b"] : [""]).map((side) => ({ text: `Reply ${row}${side}` })),
    labels: { overall: label },
    ...extra(row, label),
  }));
}

/** Pairs won by a and b in turn. */
export function pairs(count: number, extra?: (row: number, label: Label) => Partial<Unit>): Unit[] {
  return unitsOf(
    Array.from({ length: count }, (_, row) => (row % 2 ? "b" : "a")),
    extra,
  );
}

/** The answer that gives this label: a side becomes its slot, and a tie is slot A twice. */
export function answerFor(label: Label | undefined, order: Order): Answer {
  if (label === undefined || label === "tie") return "A";
  if (label !== "a" && label !== "b") return label;
  return (label === "a") === (order === 0) ? "A" : "B";
}

const OPPOSITE: Record<string, Label> = { a: "b", b: "a", tie: "a", pass: "fail", fail: "pass" };

export const right: Behaviour = (unit, order, axis) => answerFor(unit.labels[axis], order);
export const wrong: Behaviour = (unit, order, axis) => answerFor(OPPOSITE[String(unit.labels[axis])], order);

/** Agrees except on the units that `errs` picks. */
export function wrongOn(errs: (unit: Unit, axis: string) => boolean): Behaviour {
  return (unit, order, axis) => (errs(unit, axis) ? wrong : right)(unit, order, axis);
}

/** Gets each call right with this chance, whatever the slot, length or author. */
export function noisy(quality: number, random: () => number): Behaviour {
  return wrongOn(() => random() >= quality);
}

/** The evidence of a finished run. The bar is 0.8 unless the spec says otherwise. */
export function evidenceOf({ units, judges, reference, spec: stated, dataset, ...rest }: Scenario): Evidence {
  const panel = [...(reference ? [["reference", reference] as const] : []), ...Object.entries(judges)].map(
    ([name, judge]) => ({ name, ...(typeof judge === "function" ? { says: judge } : judge) }),
  );
  const specs = panel.map(({ says: _, halt: __, servedModel: ___, ...judge }) =>
    judge.recorded ? judge : { deployment: judge.name, ...judge },
  );
  const spec = specSchema.parse({
    name: "simulated",
    dataset: "simulated",
    bar: 0.8,
    reference: reference && specs.shift(),
    judges: specs,
    ...stated,
  });
  const summary = { ...summaryOf(units, spec.axes), ...dataset };
  const parameters = { maxTokens: 200, responseFormat: "json_object", dialect: "legacy-chat" } as const;
  return {
    id: "run-1",
    createdAt: AT,
    spec,
    dataset: summary,
    registration: typeof spec.bar === "number" ? { bar: spec.bar, at: AT, datasetHash: "d", promptHash: "p" } : null,
    earlierAttempts: [],
    controls: [],
    units,
    judges: panel.map(({ name, says, halt = null, servedModel = `${name}-1` }) => ({
      name,
      halt,
      setup: says ? { parameters, servedModel, quirks: [], probedAt: AT } : null,
      judgments: units.flatMap((unit) =>
        ordersOf(summary.kind).flatMap((order): Judgment[] => {
          const outcome = says && outcomeOf(says, unit, order, spec.axes);
          return outcome ? [{ unit: unit.id, order, outcome, ...callOf(outcome, servedModel) }] : [];
        }),
      ),
    })),
    ...rest,
  };
}

function outcomeOf(says: Behaviour, unit: Unit, order: Order, axes: string[]): Outcome | undefined {
  const said = axes.map((axis) => [axis, says(unit, order, axis)] as const);
  const first = said[0]?.[1];
  if (first === undefined || typeof first === "object") return first;
  const answers = said.filter((pair): pair is [string, Answer] => ["string", "number"].includes(typeof pair[1]));
  return { kind: "verdict", answers: Object.fromEntries(answers), rationale: `A simulated reason for ${unit.id}.` };
}

function callOf(outcome: Outcome, servedModel: string): Omit<Judgment, "unit" | "order" | "outcome"> {
  const call = { promptVersion: "p", latencyMs: 500, at: AT };
  if (outcome.kind === "transport-miss") return { ...call, reply: null, servedModel: null, tokens: null };
  const reply = outcome.kind === "verdict" ? JSON.stringify(outcome.answers) : "Hard to say.";
  return { ...call, reply, servedModel, tokens: { input: 400, output: 20, reasoning: 0 } };
}

const isPair = (label: Label | undefined): boolean => label === "a" || label === "b" || label === "tie";

function summaryOf(units: Unit[], axes: string[]): DatasetSummary {
  const [label] = Object.values(units[0]?.labels ?? {});
  const kind: Kind = isPair(label) ? "pairwise" : typeof label === "number" ? "score" : "passfail";
  const distinct = (field: "cluster" | "group"): number => new Set(units.flatMap((unit) => unit[field] ?? [])).size;
  return {
    kind,
    shape: "table",
    units: units.length,
    axes,
    scale: kind === "score" ? { min: 1, max: 10 } : null,
    columns: kind === "pairwise" ? { winner: "winner" } : { label: "label" },
    raters: [],
    kept: [],
    balance: {},
    clusters: distinct("cluster"),
    groups: distinct("group"),
    duplicates: 0,
    unlabelled: 0,
    longerWins: null,
    labelledBy: "a simulation",
    notes: [],
    hash: "d",
  };
}
