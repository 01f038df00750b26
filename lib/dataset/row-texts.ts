import { jsonIn } from "./formats/json.ts";
import { isConversationName, nameKey } from "./layouts/column-names.ts";
import { type Layout, responseFields } from "./layouts/layout.ts";
import { cellOf } from "./paths.ts";
import { BadRow, type Row } from "./table.ts";
import { asReply, holdsTurns, openingTurns, readResponseCell, readText, splitAtAnswer, splitOpening } from "./texts.ts";
import type { Text } from "./unit.ts";

export interface RowTexts {
  prompt: Text;
  responses: Text[];
}

/** Reads the prompt and the responses of these rows. The reader throws `BadRow`. */
export function textsReader(rows: Row[], { form, fields, unused }: Layout): (row: Row) => RowTexts {
  const responseColumns = responseFields(form).map((field) => fields[field] ?? "");
  const isEncoded = !!fields.prompt && [fields.prompt, ...responseColumns].every((column) => isAllJson(rows, column));
  const isWhole = form === "single" && fields.response === fields.prompt;
  const besideColumns = isConversationName(fields.prompt ?? "")
    ? unused.filter((column) => /^(system|systemprompt|tools|functions)$/.test(nameKey(column)))
    : [];

  function cellIn(row: Row, column: string): unknown {
    const cell = cellOf(row, column);
    if (cell === undefined) throw new BadRow(`has no ${column}`);
    return isEncoded && typeof cell === "string" ? decoded(cell) : cell;
  }

  function promptOf(row: Row): Text {
    const prompt = fields.prompt ? readText(cellIn(row, fields.prompt)) : "";
    if (typeof prompt === "string") return prompt;
    const beside = Object.fromEntries(besideColumns.map((column) => [column, cellOf(row, column)]));
    return [...openingTurns(beside), ...prompt];
  }

  function responseOf(row: Row, column: string): Text {
    const cell = cellIn(row, column);
    if (form === "preference" && Array.isArray(cell) && cell.length > 0 && cell.every(isString)) {
      throw new BadRow(
        `${column} is a list of responses, and a row holds one pair. Write a row for each pair, or choose one ` +
          `response in \`columns\` with a path such as ${column}.0`,
      );
    }
    return readResponseCell(cell);
  }

  return (row) => {
    const prompt = promptOf(row);
    if (isWhole) return splitAtAnswer(prompt);
    const responses = responseColumns.map((column) => responseOf(row, column));
    if (prompt === "" && responses.every((response) => response === "")) throw new BadRow("has no text to judge");

    const [a, b] = responses;
    const mayHoldPrompt = !fields.prompt || (form === "preference" && typeof a !== "string");
    const split = mayHoldPrompt && a && b ? splitOpening(a, b) : undefined;
    return split ?? { prompt, responses: form === "preference" ? responses.map(asReply) : responses };
  };
}

const isString = (value: unknown): value is string => typeof value === "string";

/** Some exports write every cell as JSON. One column does not show that, since each response may be a quoted title. */
const isAllJson = (rows: Row[], column: string): boolean =>
  rows.every((row) => {
    const cell = cellOf(row, column) ?? "";
    return isString(cell) && (cell === "" || jsonIn(cell) !== undefined);
  });

/** A structured answer keeps its own spelling, unless that hides its characters behind escapes. */
function decoded(cell: string): unknown {
  const value = jsonIn(cell) ?? cell;
  return isString(value) || holdsTurns(value) || /\\u[\da-f]{4}/i.test(cell) ? value : cell;
}
