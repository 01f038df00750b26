import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { whole } from "../../base/wording.ts";
import type { Label } from "../../dataset/label.ts";
import { Transcript } from "../../report/html/transcript.tsx";
import { type Answers, isFinished, NOTE_CHARS, noAnswer } from "../../rounds/answers.ts";
import { blindView, type Question } from "../../rounds/question.ts";
import type { Sheet } from "../../rounds/sheet.ts";
import type { Visit } from "../visit.ts";
import { fieldsOf, inOrder, labelField } from "./form.ts";

interface Choice {
  label: Label;
  text: string;
  /** The first is shown. A digit also works on a keyboard that has no Latin letters. */
  keys: string[];
}

const PAIR_CHOICES: Choice[] = [
  { label: "a", text: "Response a", keys: ["a", "1"] },
  { label: "b", text: "Response b", keys: ["b", "2"] },
  { label: "tie", text: "Tie", keys: ["t", "3"] },
];
const PASS_CHOICES: Choice[] = [
  { label: "pass", text: "Pass", keys: ["p", "1"] },
  { label: "fail", text: "Fail", keys: ["f", "2"] },
];

/** Null for a scale whose scores do not each fit a key. Such a score is typed. */
function choicesOf({ kind, scale }: Question): Choice[] | null {
  if (!scale) return kind === "pairwise" ? PAIR_CHOICES : PASS_CHOICES;
  const { min, max } = scale;
  if (![min, max].every(Number.isInteger) || min < 0 || max > 10 || max - min < 2) return null;
  const keyForTen = min === 0 ? "x" : "0";
  return Array.from({ length: max - min + 1 }, (_, step) => {
    const score = min + step;
    return { label: score, text: String(score), keys: [score === 10 ? keyForTen : String(score)] };
  });
}

function askingOf({ kind, scale, lowerIsBetter }: Question): string {
  if (!scale) return kind === "pairwise" ? "Which is better?" : "Does it pass?";
  const [lowest, highest] = lowerIsBetter ? ["best", "worst"] : ["worst", "best"];
  return `Score it from ${scale.min} (${lowest}) to ${scale.max} (${highest}).`;
}

const Key = ({ name }: { name: string }): JSX.Element => (
  <span aria-hidden="true">
    <kbd>{name}</kbd>
  </span>
);

function Axis({ question, axis, given }: { question: Question; axis: number; given: Label | null }): JSX.Element {
  const { axes, scale } = question;
  const { name = "", criterion } = axes[axis] ?? {};
  const choices = choicesOf(question);
  const field = labelField(axis);
  return (
    <fieldset>
      <legend>
        {(axes.length > 1 || name !== "overall") && <bdi>{name}: </bdi>}
        {askingOf(question)} {criterion && <small dir="auto">{criterion}</small>}
      </legend>
      {choices?.map(({ label, text, keys }) => (
        <label class="choice" data-keys={keys.join(" ")}>
          <input
            type="radio"
            name={field}
            value={String(label)}
            checked={label === given}
            aria-keyshortcuts={keys[0]}
          />
          {keys[0] !== text && <Key name={keys[0] ?? ""} />} {text}
        </label>
      ))}
      {!choices && (
        <label>
          Score <input type="number" name={field} min={scale?.min} max={scale?.max} step="any" value={given ?? ""} />{" "}
          <Key name="Enter" />
        </label>
      )}
    </fieldset>
  );
}

/** The first item after `item` that still wants an answer. */
export const nextOpen = ({ items }: Sheet, answers: Answers, item?: number): number | undefined =>
  items.slice(item === undefined ? 0 : items.indexOf(item) + 1).find((other) => !isFinished(answers.get(other)));

/** A sheet, with the words that suit its use. */
export interface SheetView {
  sheet: Sheet;
  title: string;
  /** What is shown beneath a unit. */
  beneath?(item: number): Child;
  /** What is shown once every unit has an answer. */
  ending?: Child;
}

export interface SheetProps {
  visit: Visit;
  view: SheetView;
  answers: Answers;
}

/** One unit and its answer. It is a plain form, whose data attributes tell the script where it stands in the sheet. */
export async function UnitForm({ visit, view, answers, item }: SheetProps & { item: number }): Promise<JSX.Element> {
  const { sheet } = view;
  const { question, items } = sheet;
  const order = sheet.orderOf(item);
  const answer = inOrder(answers.get(item) ?? noAnswer(question), order);
  const place = items.indexOf(item);
  const previous = items[place - 1];
  return (
    <form
      method="post"
      action={visit.here({ item: String(item) })}
      autocomplete="off"
      data-item={item}
      data-previous={previous}
      data-next={nextOpen(sheet, answers, item)}
      data-finished={String(isFinished(answer))}
    >
      <h2 tabindex={-1}>
        Unit {whole(place + 1)} of {whole(items.length)}{" "}
        <span class="badge unsure" hidden={!answer.skipped}>
          SKIPPED
        </span>
      </h2>
      <Transcript unit={blindView(await sheet.unitAt(item), question, order)} />
      {view.beneath?.(item)}
      <div class="answer">
        <div class="axes">
          {answer.labels.map((given, axis) => (
            <Axis question={question} axis={axis} given={given} />
          ))}
        </div>
        <input type="hidden" name="seen" value={fieldsOf(answer).toString()} />
        <div class="actions">
          <label class="remark">
            <Key name="n" /> Note <input name="note" value={answer.note} maxlength={NOTE_CHARS} dir="auto" />
          </label>
          <button type="submit">Next</button>
          <button type="submit" name="skip" value="1" formnovalidate aria-keyshortcuts="s">
            <Key name="s" /> Skip
          </button>
          {previous !== undefined && (
            <a href={visit.here({ item: String(previous) })} rel="prev" aria-keyshortcuts="ArrowLeft">
              <Key name="←" /> Back
            </a>
          )}
        </div>
      </div>
    </form>
  );
}
