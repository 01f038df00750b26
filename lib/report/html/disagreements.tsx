import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Report } from "../../analysis/schema/report.ts";
import { pickOf } from "../../analysis/scoring/decisions.ts";
import { entry } from "../../base/json.ts";
import { counted, listed, whole } from "../../base/wording.ts";
import type { Judgment } from "../../judge/judgment.ts";
import { rationaleOf } from "../../judge/judgment.ts";
import { present } from "../view/blocks.ts";
import { type Disagreement, type Disagreements, faultsIn, type Opinion, opinionsTable } from "../view/disagreements.ts";
import { decidingFirst } from "../view/names.ts";
import { Blocks } from "./blocks.tsx";
import { Filters } from "./filters.tsx";
import { Transcript } from "./transcript.tsx";
import { keyOf } from "./unit-link.tsx";
import { directionOf, UserText } from "./user-text.tsx";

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
            <div class="rationale">
              <UserText text={words} />
            </div>
          )}
        </dd>
      ))}
    </>
  );
}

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
    unit.group === undefined ? null : `Group ${unit.group}`,
    dissenters.length > 0 ? `Disputed by ${dissenters.join("; ")}` : null,
    missing.length > 0 ? `No verdict from ${listed(missing.map(({ judge }) => judge.title))}` : null,
  ]).join(" · ");
}

/** What the script filters on: "JUDGE,AXIS,OUTCOME" for every judge and axis. */
function resultsOf({ opinions }: Disagreement): string {
  const results = opinions.flatMap(({ judge, results }) =>
    results.flatMap((result) => {
      const outcomes = result.agrees ? ["agrees"] : faultsIn(result);
      return outcomes.map((outcome) => [keyOf(judge.name), keyOf(result.axis), outcome].join());
    }),
  );
  return results.join(" ");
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
      <Blocks blocks={present([opinionsTable(disagreement, report)])} />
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
        <b>{unit.id}</b> <bdi dir={directionOf(preview)}>{preview}</bdi>
        <small>{outlineOf(disagreement, report)}</small>
      </summary>
      {isDeferred ? <noscript>{body}</noscript> : body}
    </details>
  );
}

export function DisagreementList(props: { report: Report; disagreements: Disagreements }): JSX.Element {
  const { report } = props;
  const { disputed, missed, shown } = props.disagreements;
  const starts = Array.from({ length: Math.ceil(shown.length / UNITS_PER_FOLD) }, (_, fold) => fold * UNITS_PER_FOLD);
  return (
    <>
      <p>
        {disputed > 0
          ? `At least one judge disagreed with the trusted label on ${counted(disputed, "unit")}.`
          : "No judge disagreed with a trusted label."}
        {missed > 0 && ` On ${counted(missed, "other unit")}, a judge gave no verdict.`}
        {shown.length < disputed + missed &&
          ` This page has room for ${whole(shown.length)} of them, shared between the judges, so a filter may find ` +
            "fewer than a table counts. The CSV report has the verdicts on all."}
      </p>
      <p class="note">
        {report.decides.length < report.axes.length
          ? `Disagreements on ${listed(report.decides)} come first, since only they decide a verdict. `
          : "The most widely disputed come first. "}
        Where every judge disagrees, check the label and the rubric. Judges whose figures are withheld are left out. A
        unit is printed only if you open it.
      </p>
      <Filters {...props} />
      <div class="unit-list">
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
      <button class="more" type="button" hidden>
        Show more
      </button>
    </>
  );
}
