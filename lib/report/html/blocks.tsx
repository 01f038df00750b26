import type { JSX } from "hono/jsx/jsx-runtime";
import {
  type Block,
  type Cell,
  CODE_SPAN,
  type Item,
  type MaybeBlock,
  present,
  type Table,
  type TonedCell,
} from "../view/blocks.ts";
import { Figure } from "./charts/figure.tsx";
import { Transcript } from "./transcript.tsx";
import { UnitLink } from "./unit-link.tsx";
import { UserText } from "./user-text.tsx";

export function Badge({ text, tone }: TonedCell): JSX.Element {
  return <span class={`badge ${tone}`}>{text}</span>;
}

function CellText({ cell }: { cell: Cell }): JSX.Element {
  return (
    <>
      {cell.tone ? <Badge text={cell.text} tone={cell.tone} /> : <UnitLink count={cell} />}
      {cell.under && (
        <small>
          <UnitLink count={cell.under} />
        </small>
      )}
    </>
  );
}

export function Sentence({ text }: { text: string }): JSX.Element {
  return <>{text.split(CODE_SPAN).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

/** With more, each row becomes a card on a narrow screen, so that a figure is never far from its names. */
const MOST_COLUMNS_ON_A_PHONE = 3;

function DataTable({ table: { title, columns, rows } }: { table: Table }): JSX.Element {
  const align = (column: number): string | undefined => (columns[column]?.numeric ? "numeric" : undefined);
  const stacks = columns.length > MOST_COLUMNS_ON_A_PHONE;
  return (
    // A region that scrolls has to take focus, or a keyboard cannot scroll it.
    <div class="scroll" tabindex={0}>
      <table class={stacks ? "stacks" : undefined}>
        {title && <caption>{title}</caption>}
        <thead>
          <tr>
            {columns.map(({ heading }, column) => (
              <th scope="col" class={align(column)}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([first, ...rest]) => (
            <tr>
              <th scope="row">{first?.text}</th>
              {rest.map((cell, index) => (
                <td class={align(index + 1)} data-heading={stacks ? columns[index + 1]?.heading : undefined}>
                  <CellText cell={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function ListItem({ item: { badge, lead, text, quotes } }: { item: Item }): JSX.Element {
  return (
    <li>
      {badge && <CellText cell={badge} />}
      {lead && <b>{lead}</b>}
      <div>
        <Sentence text={text} />
        {quotes?.map((quote) => (
          <blockquote>
            <UserText text={quote} />
          </blockquote>
        ))}
      </div>
    </li>
  );
}

function Content({ block }: { block: Block }): JSX.Element {
  switch (block.kind) {
    case "text":
    case "note":
      return (
        <p class={block.kind === "note" ? "note" : undefined}>
          <Sentence text={block.text} />
        </p>
      );
    case "code":
      return <pre>{block.lines.map((line) => `  ${line}`).join("\n")}</pre>;
    case "table":
      return <DataTable table={block} />;
    case "list": {
      const items = block.items.map((item) => <ListItem item={item} />);
      return block.ordered ? <ol>{items}</ol> : <ul class={block.items[0]?.lead && "entries"}>{items}</ul>;
    }
    case "tiles":
      return (
        <dl class="tiles">
          {block.tiles.map(({ label, value, note, tone }) => (
            <div class={tone}>
              <dt>{label}</dt>
              <dd>
                {value}{" "}
                <small>
                  <Sentence text={note} />
                </small>
              </dd>
            </div>
          ))}
        </dl>
      );
    case "charts":
      return (
        <div class="charts">
          {block.charts.map((chart) => (
            <Figure chart={chart} />
          ))}
        </div>
      );
    case "excerpts":
      return (
        <div>
          {block.excerpts.map(({ title, excerpt: { prompt, responses, beside } }) => (
            <>
              <h3>{title}</h3>
              <Transcript unit={{ prompt, beside, responses: responses.map((text) => ({ text })) }} />
            </>
          ))}
        </div>
      );
    case "fold":
      return (
        <details>
          <summary>{block.title}</summary>
          <Blocks blocks={block.blocks} />
        </details>
      );
  }
}

export function Blocks({ blocks }: { blocks: MaybeBlock[] }): JSX.Element {
  return (
    <>
      {present(blocks).map((block) => (
        <Content block={block} />
      ))}
    </>
  );
}
