import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Report } from "../../analysis/schema/report.ts";
import { pickOf } from "../../analysis/scoring/decisions.ts";
import { entry } from "../../base/json.ts";
import { counted, listed, whole } from "../../base/wording.ts";
import type { Unit } from "../../dataset/unit.ts";
import type { Judgment } from "../../judge/judgment.ts";
import { rationaleOf } from "../../judge/judgment.ts";
import { present } from "../view/blocks.ts";
import {
  type Disagreement,
  type Disagreements,
  type ListedUnit,
  type Opinion,
  opinionsTable,
  resultsIn,
  trustedInWords,
} from "../view/disagreements.ts";
import { decidingFirst } from "../view/names.ts";
import { Blocks } from "./blocks.tsx";
import { Filters } from "./filters.tsx";
import { Transcript } from "./transcript.tsx";
import { keyOf } from "./unit-link.tsx";
import { textDirectionOf, UserText } from "./user-text.tsx";

/** A browser lays out nothing inside a closed fold, so folds of this many keep a long page quick with no script. */
const UNITS_PER_FOLD = 100;

/**
 * A browser that runs scripts keeps what is in `<noscript>` as text, which is far quicker than building its elements.
 * Later units wait there until the script shows them. These first ones do not, in case a host blocks the script.
 */
const UNITS_BUILT_AT_ONCE = 500;

/** A rationale speaks of slots, so the reader needs to know which response stood in slot A. */
const ORDER_NAMES = ["As listed (slot A is response a)", "Swapped (slot A is response b)"];

/** What the rationale needs beside it: the order and its picks, or the cause of a miss. */
function captionOf({ outcome, order }: Judgment, axes: string[], report: Report): string | null {
  const orderName = report.kind === "pairwise" ? ORDER_NAMES[order] : null;
  if (outcome.kind !== "verdict") return present([orderName, `Missed (${outcome.cause})`]).join(". ");
  const picks = axes.map((axis) => {
    const answer = entry(outcome.answers, axis);
    const pick = answer === undefined ? "nothing" : pickOf(answer, order);
    return report.axes.length > 1 ? `${pick} on ${axis}` : pick;
  });
  return orderName ? `${orderName}: picked ${picks.join(", ")}` : null;
}

function Reasons({ opinion: { judge, results }, report }: { opinion: Opinion; report: Report }): JSX.Element | null {
  const axes = results.map(({ axis }) => axis);
  const reasons = (results[0]?.judgments ?? [])
    .map((judgment) => ({ caption: captionOf(judgment, axes, report), words: rationaleOf(judgment) ?? judgment.reply }))
    .filter(({ caption, words }) => caption ?? words);
  if (reasons.length === 0) return null;
  return (
    <>
      <dt>{judge.title}</dt>
      {reasons.map(({ caption, words }) => (
        <dd>
          {caption && <small>{caption}</small>}
          {words && (
            <div>
              <UserText text={words} />
            </div>
          )}
        </dd>
      ))}
    </>
  );
}

const groupOf = ({ group }: Unit): string | null => (group === undefined ? null : `Group ${group}`);

/** Such as "Group billing · Disputed by one on overall; two on warmth · No verdict from three". */
function outlineOf({ unit, opinions }: Disagreement, report: Report): string {
  const dissenters = opinions.flatMap(({ judge, results }) => {
    const axes = decidingFirst(report).filter((axis) =>
      results.some((result) => result.axis === axis && result.judged !== null && !result.agrees),
    );
    if (axes.length === 0) return [];
    return report.axes.length > 1 ? `${judge.title} on ${listed(axes, 3)}` : judge.title;
  });
  const missing = opinions.filter(({ results }) => results.some(({ judged }) => judged === null));
  return present([
    groupOf(unit),
    dissenters.length > 0 ? `Disputed by ${dissenters.join("; ")}` : null,
    missing.length > 0 ? `No verdict from ${listed(missing.map(({ judge }) => judge.title))}` : null,
  ]).join(" · ");
}

/** What the script filters on: an entry for each judge and axis, in the order of the list's `data-columns`. */
function resultsOf({ opinions }: ListedUnit): string {
  const entries = opinions.flatMap(({ judge, results }) =>
    judge.axes.map(({ axis }) => results.filter((result) => result.axis === axis).flatMap(resultsIn)),
  );
  return entries.map((results) => results.join()).join(" ");
}

interface DisputedProps {
  disagreement: Disagreement;
  report: Report;
  isDeferred: boolean;
}

function Disputed({ disagreement, report, isDeferred }: DisputedProps): JSX.Element {
  const { unit, preview, transcript, opinions } = disagreement;
  const body = (
    <div>
      <Blocks blocks={[opinionsTable(disagreement, report)]} />
      <Transcript unit={transcript} />
      <dl class="reasons">
        {opinions.map((opinion) => (
          <Reasons opinion={opinion} report={report} />
        ))}
      </dl>
    </div>
  );
  return (
    <details class="unit" data-group={keyOf(unit.group ?? null)} data-results={resultsOf(disagreement)}>
      <summary>
        <b>{unit.id}</b> <bdi dir={textDirectionOf(preview)}>{preview}</bdi>
        <small>{outlineOf(disagreement, report)}</small>
      </summary>
      {isDeferred ? <noscript>{body}</noscript> : body}
    </details>
  );
}

function Undisputed({ listed, report }: { listed: ListedUnit; report: Report }): JSX.Element {
  const { unit, preview } = listed;
  return (
    <div class="brief" tabindex={-1} data-group={keyOf(unit.group ?? null)} data-results={resultsOf(listed)}>
      <b>{unit.id}</b> <bdi dir={textDirectionOf(preview)}>{preview}</bdi>
      <small>{present([groupOf(unit), trustedInWords(listed, report), "Not disputed"]).join(" · ")}</small>
    </div>
  );
}

export function DisagreementList(props: { report: Report; disagreements: Disagreements }): JSX.Element {
  const { report } = props;
  const { judges, disputed, missed, shown, undisputed, others } = props.disagreements;
  const columns = judges.flatMap(({ name, axes }) => axes.map(({ axis }) => `${keyOf(name)},${keyOf(axis)}`));
  const starts = Array.from({ length: Math.ceil(shown.length / UNITS_PER_FOLD) }, (_, fold) => fold * UNITS_PER_FOLD);
  return (
    <>
      <p>
        {disputed > 0
          ? `At least one judge disagreed with the trusted label on ${counted(disputed, "unit")}.`
          : `No judge ${judges.length > 0 ? "disagreed with a trusted label" : "has a valid result to show"}.`}
        {missed > 0 && ` On ${counted(missed, "other unit")}, a judge gave no verdict.`}
        {shown.length < disputed + missed &&
          ` This page has room for ${whole(shown.length)} of them, shared between the judges, so a filter may find ` +
            "fewer than a table counts. The CSV report has the verdicts on all."}
        {others.length < undisputed &&
          ` Of the other ${counted(undisputed, "unit")}, ${whole(undisputed - others.length)} did not fit on this ` +
            "page, so a count of agreements may lead to fewer."}
      </p>
      <p class="note">
        {report.decides.length < report.axes.length
          ? `Disagreements on ${listed(report.decides)} come first, since only they decide a verdict. `
          : "The most widely disputed come first. "}
        Where every judge disagrees, check the label and the rubric. Judges whose figures are withheld are left out. A
        unit is printed only if you open it.
      </p>
      <Filters {...props} />
      <div class="unit-list" data-columns={columns.join(" ")}>
        {starts.map((start) => {
          const units = shown.slice(start, start + UNITS_PER_FOLD);
          // Each unit becomes a string at once, so that the elements of thousands are never held together.
          return (
            <details class="units" open={start === 0}>
              <summary>{`Units ${whole(start + 1)} to ${whole(start + units.length)}`}</summary>
              {units.map((disagreement) =>
                raw(<Disputed disagreement={disagreement} report={report} isDeferred={start >= UNITS_BUILT_AT_ONCE} />),
              )}
            </details>
          );
        })}
      </div>
      {others.length > 0 && (
        <noscript class="others">
          <details>
            <summary>The other units</summary>
            {others.map((listed) => raw(<Undisputed listed={listed} report={report} />))}
          </details>
        </noscript>
      )}
      <button class="more" type="button" hidden>
        Show more
      </button>
    </>
  );
}
