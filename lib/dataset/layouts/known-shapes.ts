import { listed } from "../../base/wording.ts";
import type { DatasetOptions } from "../dataset.ts";
import { jsonIn } from "../formats/json.ts";
import { usualLabel } from "../label-spellings.ts";
import { BadRow, type Cells, cellText, type Table } from "../table.ts";
import { splitOpening } from "../texts.ts";
import { columnsFor } from "./column-names.ts";
import { findMapping } from "./find-mapping.ts";
import { MT_BENCH_PAIR, MT_BENCH_SINGLE } from "./mt-bench.ts";
import type { Shape, Source } from "./shape.ts";

const WINNER_FLAGS = { winner_model_a: "a", winner_model_b: "b", winner_tie: "tie" };

/** Chatbot Arena's CSV release: a JSON list of strings per speaker, and a 0/1 column per outcome. */
const ARENA_CSV: Shape = {
  name: "Chatbot Arena",
  signature: ["prompt", "response_a", "response_b", ...Object.keys(WINNER_FLAGS)],
  origins: { winner: Object.keys(WINNER_FLAGS).join(", ") },
  derive(cells) {
    const winners = Object.entries(WINNER_FLAGS).filter(
      ([flag]) => usualLabel(cellText(cells[flag]), "passfail") === "pass",
    );
    if (winners.length > 1) throw new BadRow("has more than one of its winner columns set");
    const questions = turnTextsIn(cells.prompt);
    const conversation = (cell: unknown): { role: string; content: string }[] =>
      turnTextsIn(cell).flatMap((content, turn) => [
        { role: "user", content: questions[turn] ?? "" },
        { role: "assistant", content },
      ]);
    const split = splitOpening(conversation(cells.response_a), conversation(cells.response_b));
    const texts = split && { prompt: split.prompt, response_a: split.responses[0], response_b: split.responses[1] };
    return { ...texts, winner: winners[0]?.[1] };
  },
};

function turnTextsIn(cell: unknown): string[] {
  const value = typeof cell === "string" && cell.startsWith("[") ? (jsonIn(cell) ?? cell) : cell;
  return (Array.isArray(value) ? value : [value]).map(cellText);
}

const JUDGE_BENCH: Shape = {
  name: "JudgeBench",
  signature: ["pair_id", "source", "question", "response_model", "response_A", "response_B", "label"],
  options: { columns: { group: "source", model: "response_model" } },
};

/** Alpaca's prompts come in two parts, of which the second is often empty. */
const ALPACA: Shape = {
  name: "instruction and input",
  signature: ["instruction", "input"],
  origins: { prompt: "instruction, input" },
  derive: ({ instruction, input }: Cells) => ({
    prompt: [instruction, input].map(cellText).filter(Boolean).join("\n\n"),
  }),
};

/** promptfoo's `score` is its own judge's, so it must never be taken for a trusted label. */
const PROMPTFOO: Shape = {
  name: "promptfoo",
  signature: ["prompt", "response", "gradingResult"],
  options: { columns: { prompt: "prompt.raw", response: "response.output", label: "" } },
};

const SHAPES = [ARENA_CSV, JUDGE_BENCH, MT_BENCH_PAIR, MT_BENCH_SINGLE, PROMPTFOO, ALPACA];

/**
 * Azure's evaluators put `inputs.` before each column that they were given. A spec that maps the texts is left alone.
 */
function isUnmappedAzureResult({ columns }: Table, options: DatasetOptions): boolean {
  const hasResponse = (["response", "response_a", "chosen"] as const).some(
    (field) => options.columns?.[field] !== undefined || columnsFor(field, columns).length > 0,
  );
  return !hasResponse && columns.some((column) => column.startsWith("inputs."));
}

export function recogniseShape(table: Table, options: DatasetOptions): Source {
  if (isUnmappedAzureResult(table, options)) {
    return { table, shape: "Azure evaluation", options: { columns: findMapping(table, options.scale).columns } };
  }
  const has = (column: string): boolean => table.columns.includes(column);
  const shape = SHAPES.find(({ signature, origins = {} }) => signature.every(has) && !Object.keys(origins).some(has));
  if (!shape) return { table };

  const problems = [...table.problems];
  const rows = table.rows.flatMap(({ place, cells }) => {
    try {
      return [{ place, cells, derived: shape.derive?.(cells) }];
    } catch (error) {
      if (!(error instanceof BadRow)) throw error;
      problems.push({ field: place, message: error.message });
      return [];
    }
  });
  const origins = new Map(Object.entries(shape.origins ?? {}));
  const authors = new Set(rows.flatMap(({ cells }) => shape.labelledBy?.(cells) || []));
  return {
    table: { ...table, columns: [...table.columns, ...origins.keys()], rows, problems },
    options: shape.options,
    shape: shape.name,
    origins,
    labelledBy: listed([...authors].sort(), 5) || undefined,
  };
}
