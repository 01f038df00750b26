import { LRUCache } from "lru-cache";
import Mustache from "mustache";
import { z } from "zod";
import { digest } from "../base/digest.ts";
import { clipped } from "../base/wording.ts";
import { plainText } from "../dataset/unit.ts";
import type { Prompt } from "../model/exchange.ts";
import { type Column, columnNamed, findColumn, type Headers, isField, responseFieldsOf } from "./columns.ts";
import { type Brief, type Fill, type PromptTemplate, showing } from "./template.ts";

export const messagesSchema = z
  .array(z.strictObject({ role: z.enum(["system", "user", "assistant"]), content: z.string().min(1).max(200_000) }))
  .min(1)
  .max(200);
export type Messages = z.infer<typeof messagesSchema>;

/** A message is fixed texts and placeholders in turn. A fault is anything else that Mustache finds in it. */
type Piece = { text: string } | { placeholder: string } | { fault: string };

// Mustache's own cache would keep every prompt that a server has ever been given.
Mustache.templateCache = new LRUCache<string, string>({ max: 512 });

const NO_LOGIC = "is template logic, and only placeholders are filled. Put its result in a column";
const JINJA_TAG = /\{%[-+]?\s*(?:if|for|set|include|raw)\b[^%]{0,200}%\}/;

function piecesOf(content: string): Piece[] {
  try {
    return Mustache.parse(content).flatMap(([type, value, start, end]): Piece[] => {
      if (type === "name" || type === "&") return [{ placeholder: value }];
      // This tag chooses other delimiters, which is how a prompt gets to hold `{{` as text.
      if (type === "=") return [];
      const logic = type === "text" ? JINJA_TAG.exec(value)?.[0] : content.slice(start, end);
      return [logic === undefined ? { text: value } : { fault: `${clipped(logic, 60)} ${NO_LOGIC}` }];
    });
  } catch (error) {
    return [{ fault: `cannot be read as a template (${(error as Error).message})` }];
  }
}

export const placeholdersIn = (content: string): string[] => [
  ...new Set(piecesOf(content).flatMap((piece) => ("placeholder" in piece ? piece.placeholder : []))),
];

function withoutPlaceholders(content: string, isHidden: (name: string) => boolean): string {
  const hidden = Mustache.parse(content).filter(([type, name]) => (type === "name" || type === "&") && isHidden(name));
  return hidden.reduceRight((rest, [, , start, end]) => rest.slice(0, start) + rest.slice(end), content);
}

/** The user's own request. The messages are parsed before any text goes in, so no text is ever taken for a template. */
export function messagesTemplate(messages: Messages, brief: Brief): PromptTemplate {
  const isHidden = (name: string): boolean => !brief.showReference && isField(columnNamed(name, brief), "reference");
  const bind = (piece: Piece): (string | Column)[] => {
    if (!("placeholder" in piece)) return "text" in piece ? [piece.text] : [];
    return isHidden(piece.placeholder) ? [] : [columnNamed(piece.placeholder, brief)];
  };
  const bound = messages.map(({ role, content }) => ({ role, parts: piecesOf(content).flatMap(bind) }));
  const layOut = (fill: Fill): Prompt => ({
    messages: bound.map(({ role, parts }) => ({
      role,
      content: parts.map((part) => (typeof part === "string" ? part : plainText(fill(part) ?? ""))).join(""),
    })),
    schema: null,
  });
  const columns = bound.flatMap(({ parts }) => parts.filter((part) => typeof part !== "string"));
  return {
    ...showing(columns, layOut),
    version: digest([messages.map(({ role, content }) => [role, content]), brief.showReference]),
    get unfilled(): Prompt {
      const shown = messages.map(({ role, content }) => ({ role, content: withoutPlaceholders(content, isHidden) }));
      return { messages: shown, schema: null };
    },
    instructions: messages.map((message) => plainText([message])).join("\n\n"),
  };
}

const SINGLE_BRACES = /\{([\p{L}\p{N}_ ]{1,100})\}/gu;

const isUnitText = (column: Column, dataset: Headers): boolean =>
  isField(column, "prompt", "context", "reference", ...responseFieldsOf(dataset));

/** Why these messages cannot be sent for this dataset; empty when they can. */
export function messageProblems(messages: Messages, dataset: Headers & { shape: string }): string[] {
  const problems = new Set<string>();
  const shown: Column[] = [];
  const pieces = messages.flatMap(({ content }) => piecesOf(content));
  for (const piece of pieces) {
    if ("fault" in piece) problems.add(piece.fault);
    if (!("placeholder" in piece)) continue;
    const found = findColumn(piece.placeholder, dataset);
    if ("problem" in found) problems.add(`{{${clipped(piece.placeholder, 60)}}} ${found.problem}`);
    else shown.push(found);
  }
  for (const [written, name = ""] of pieces.flatMap((piece) =>
    "text" in piece ? [...piece.text.matchAll(SINGLE_BRACES)] : [],
  )) {
    const column = findColumn(name.trim(), dataset);
    if ("problem" in column || !(column.isKept || isUnitText(column, dataset))) continue;
    if (shown.some((other) => other.name === column.name && other.isKept === column.isKept)) continue;
    problems.add(`${written} would be sent as it stands. To fill it from that column, write {${written}}`);
  }
  // Loading moves the opening that two conversations share into the prompt, so the responses no longer hold it.
  const needed = [...responseFieldsOf(dataset), ...(dataset.shape === "two conversations" ? ["prompt"] : [])];
  for (const field of needed.filter((name) => !shown.some((column) => isField(column, name)))) {
    problems.add(`never show the ${field}. Write {{${field}}} where it belongs`);
  }
  return [...problems];
}

const DOUBLE_BRACES = /\{\{[^{}"':\n]{1,100}\}\}/;

/** A placeholder in a text that is sent unfilled. Single braces count only around the name of one of a unit's texts. */
export function strayPlaceholder(text: string, dataset: Headers): string | undefined {
  const namesText = ([, name = ""]: string[]): boolean => isUnitText(columnNamed(name.trim(), dataset), dataset);
  return (DOUBLE_BRACES.exec(text) ?? [...text.matchAll(SINGLE_BRACES)].find(namesText))?.[0];
}
