import type { Report } from "../analysis/schema/report.ts";
import { printable } from "../base/wording.ts";
import {
  type Cell,
  CODE_SPAN,
  type Item,
  isPlain,
  type PlainBlock,
  present,
  type Section,
  type Table,
} from "./view/blocks.ts";
import { fullSections } from "./view/sections.ts";
import type { View } from "./view/verdict.ts";
import { openingOf, warningsSection } from "./view/verdict.ts";

/** Inline markup, what GitHub would turn into a link, and what would start a block at the head of a line. */
const MARKUP = /[\\`*_[\]<>|~&#$@]|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d+)[.)](?= |$)/gi;

const escaped = (text: string): string =>
  printable(text)
    .trim()
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 ? `\`${part}\`` : part.replace(MARKUP, "\\$&")))
    .join("");

const cellText = ({ text, tone }: Cell): string => (tone ? `**${escaped(text)}**` : escaped(text));

function tableText({ columns, rows }: Table): string {
  const lines = [
    columns.map(({ heading }) => escaped(heading)),
    columns.map(({ numeric }) => (numeric ? "--:" : "---")),
    ...rows.map((row) => row.map(cellText)),
  ];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function itemText({ badge, lead, text, quotes = [] }: Item, marker: string): string {
  const line = present([badge && cellText(badge), lead && `**${escaped(lead)}**:`, escaped(text)]).join(" ");
  return [marker + line, ...quotes.map((quote) => `${" ".repeat(marker.length)}> ${escaped(quote)}`)].join("\n");
}

function blockText(block: PlainBlock): string {
  switch (block.kind) {
    case "text":
    case "note":
      return escaped(block.text);
    case "code":
      return block.lines.map((line) => `    ${printable(line)}`).join("\n");
    case "table":
      return tableText(block);
    case "tiles":
      return block.tiles
        .map(({ label, value, note }) => itemText({ lead: label, text: `${value} (${note})` }, "- "))
        .join("\n");
    case "list":
      return block.items.map((item, index) => itemText(item, block.ordered ? `${index + 1}. ` : "- ")).join("\n");
  }
}

function sectionText({ title, blocks }: Section): string[] {
  const plain = blocks.filter(isPlain);
  return plain.some(({ kind }) => kind !== "note") ? [`## ${escaped(title)}`, ...plain.map(blockText)] : [];
}

/** The page without its charts and what it folds away, for a pull request or a job summary. */
export function markdownOf({ opening: { title, details, headline }, sections }: View): string {
  const top = [`# ${escaped(title)}`, `**${escaped(headline)}**`, ...details.map(escaped)];
  return `${[...top, ...sections.flatMap(sectionText)].join("\n\n")}\n`;
}

export const renderMarkdown = (report: Report): string =>
  markdownOf({ opening: openingOf(report), sections: present([warningsSection(report), ...fullSections(report)]) });

/** Someone else's words in Markdown: a code span, which shows them as they are and makes no link or markup of them. */
export function verbatim(text: string): string {
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
  const fence = "`".repeat(longestRun + 1);
  const padding = longestRun > 0 ? " " : "";
  return `${fence}${padding}${printable(text)}${padding}${fence}`;
}
