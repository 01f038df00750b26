import type { DatasetSummary } from "../dataset/dataset.ts";
import type { Order, Text } from "../dataset/unit.ts";
import type { Prompt } from "../model/exchange.ts";
import { type Column, cellIn, type Headers, isField, isPromptOrResponse, type Shown, withTwins } from "./columns.ts";

export interface PromptTemplate {
  /** Changes with anything that the judge is told, the layout of a unit included, and with how its reply is read. */
  version: string;
  for(unit: Shown, order: Order): Prompt;
  /** A made-up unit, so that probing shows the judge nothing that will be scored. */
  probe: Prompt;
  /** The request with a placeholder where each text goes, for use outside judgeproof. */
  unfilled: Prompt;
  /** All that is the same in every request, the examples included. */
  instructions: string;
  showsPrompt: boolean;
  /** The columns that the judge sees besides the prompt and the responses, in either order. */
  columnsBeside: Column[];
  /** A unit's cells in those columns, by field or column. */
  shownBeside(unit: Shown): [name: string, text: Text][];
}

/** What a spec asks of its judges, and about which kind of unit. */
export interface Brief extends Headers, Pick<DatasetSummary, "scale"> {
  rubric?: string | undefined;
  axes: string[];
  criteria?: Record<string, string> | undefined;
  showReference: boolean;
  show?: string[] | undefined;
  lowerIsBetter?: boolean | undefined;
}

/** Gives the text that a request shows for a column, or undefined where there is none. */
export type Fill = (column: Column) => Text | undefined;

const MADE_UP = new Map([
  ["prompt", "A train leaves at 17:25 and the journey takes 1 hour 50 minutes. When does it arrive?"],
  ["response", "It leaves at 17:25 and takes 110 minutes, so it arrives at 19:15."],
  ["response_a", "It leaves at 17:25 and takes 110 minutes, so it arrives at 19:15."],
  ["response_b", "18:35."],
  ["context", "Timetable: the 17:25 train arrives at 19:15."],
  ["reference", "19:15"],
]);

export const madeUp: Fill = ({ name, isKept }) => (isKept ? undefined : MADE_UP.get(name)) ?? `(no ${name})`;

export function cellsOf(unit: Shown, columns: Column[]): [name: string, text: Text][] {
  return columns.flatMap((column): [string, Text][] => {
    const text = cellIn(unit, column);
    return text === undefined ? [] : [[column.name, text]];
  });
}

/** The parts of a template that follow from the columns that it shows, and from how it lays them out. */
export function showing(
  columns: Column[],
  layOut: (fill: Fill) => Prompt,
): Pick<PromptTemplate, "for" | "probe" | "showsPrompt" | "columnsBeside" | "shownBeside"> {
  const columnsBeside = withTwins(columns.filter((column) => !isPromptOrResponse(column)));
  return {
    for: (unit, order) => layOut((column) => cellIn(unit, column, order)),
    probe: layOut(madeUp),
    showsPrompt: columns.some((column) => isField(column, "prompt")),
    columnsBeside,
    shownBeside: (unit) => cellsOf(unit, columnsBeside),
  };
}
