import readXlsxFile, { type Sheet } from "read-excel-file/universal";
import { LIMITS } from "../../base/limits.ts";
import { Refusal } from "../../base/refusal.ts";
import { listed, quoted } from "../../base/wording.ts";
import { total } from "../../stats/share.ts";
import type { DatasetOptions } from "../dataset.ts";
import { specLines } from "../dataset.ts";
import { nameKey } from "../layouts/column-names.ts";
import { checkCount, type DatasetFile, type Table } from "../table.ts";
import { findHeader, type GridRow, isBlank, tableOfGrid } from "./grid.ts";
import { surveyWorkbook } from "./workbook-survey.ts";

interface Worksheet {
  name: string;
  grid: GridRow[];
}

export async function readWorkbook(file: DatasetFile, options: DatasetOptions): Promise<Table> {
  const { sheets, errorCells } = await open(file);
  // Cells can share one stored string, so a small file can stand for a great deal of text.
  const cells = sheets.flatMap(({ data }) => data.flat());
  const characters = total(cells, (cell) => (typeof cell === "string" ? cell.length : 0));
  checkCount(characters, LIMITS.datasetBytes, "characters");

  const { name, grid } = chooseSheet(sheets.map(worksheetOf), options);
  const table = tableOfGrid(grid, options);
  if (sheets.length > 1) table.notes.push(`Read the worksheet ${quoted(name)}.`);
  if (errorCells.length > 0) {
    table.notes.push(`Error values such as #NAME? are read as empty cells: ${listed(errorCells)}.`);
  }
  return table;
}

async function open({ name, bytes }: DatasetFile): Promise<{ sheets: Sheet[]; errorCells: string[] }> {
  try {
    const errorCells = surveyWorkbook(bytes);
    return { sheets: await readXlsxFile(bytes, { trim: false }), errorCells };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "invalid",
      `${name} cannot be read as a workbook: it is damaged, has a password or is in another format. ` +
        "Save it again as .xlsx with no password, or as CSV UTF-8.",
    );
  }
}

function worksheetOf({ sheet, data }: Sheet): Worksheet {
  const grid = data.flatMap((values, at) => (isBlank(values) ? [] : [{ place: `row ${at + 1}`, values }]));
  return { name: sheet, grid };
}

function chooseSheet(sheets: Worksheet[], options: DatasetOptions): Worksheet {
  const { sheet: wanted } = options;
  const filled = sheets.filter(({ grid }) => grid.length > 0);
  if (wanted === undefined && filled.length <= 1) return filled[0] ?? { name: "", grid: [] };
  const exact = sheets.find(({ name }) => name === wanted);
  if (exact) return exact;

  const hasHeader = ({ grid }: Worksheet): boolean => findHeader(grid, options).known >= 2;
  const [chosen, ...others] =
    wanted === undefined ? filled.filter(hasHeader) : sheets.filter(({ name }) => nameKey(name) === nameKey(wanted));
  if (chosen && others.length === 0) return chosen;
  const names = sheets.map(({ name }) => quoted(name));
  const fault = wanted === undefined ? "Say which worksheet to read" : `There is no worksheet ${quoted(wanted)}`;
  const example = specLines(`sheet: ${chosen ? quoted(chosen.name) : names[0]}`);
  throw new Refusal("invalid", `${fault}. The workbook has ${listed(names, 20)}. Name one in the spec:${example}`);
}
