import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import { entry } from "../../base/json.ts";
import { counted, opening, whole } from "../../base/wording.ts";
import { plainText } from "../../dataset/unit.ts";
import { type Disagreement, type Dissent, rationaleOf, thoseThatFit } from "../view/disagreements.ts";
import { Transcript } from "./transcript.tsx";

/** A browser lays out nothing inside a closed fold, so folds of this many keep a long page quick. */
const UNITS_PER_FOLD = 100;
const PREVIEW_LENGTH = 80;

/** A rationale speaks of slots, so the reader needs to know which response stood in slot A. */
const ORDER_NAMES = ["As listed (slot A is response a)", "Swapped (slot A is response b)"];

function verdictsOf({ axes }: Dissent, named: boolean): string {
  const verdicts = axes.map(({ axis, unit, judged, trusted, answers: [answer] }) => {
    const [given, label] = typeof answer === "number" ? [` (${answer})`, ` (${entry(unit.labels, axis)})`] : ["", ""];
    return `${named ? `${axis}: ` : ""}judged ${judged}${given}, trusted ${trusted}${label}`;
  });
  return verdicts.join("; ");
}

function Reasons({ dissent: { axes }, axesNamed }: { dissent: Dissent; axesNamed: boolean }): JSX.Element {
  const reasons = axes[0]?.judgments.map((judgment) => {
    const { order } = judgment;
    const rationale = rationaleOf(judgment);
    if (axes[0]?.unit.responses.length === 1) return rationale && <dd dir="auto">{rationale}</dd>;
    const picked = axes.map(({ axis, picks }) => `${picks[order]}${axesNamed ? ` on ${axis}` : ""}`);
    return (
      <dd>
        <small>{`${ORDER_NAMES[order]}: picked ${picked.join(", ")}`}</small>
        {rationale}
      </dd>
    );
  });
  return <>{reasons}</>;
}

function Disputed({ unit, transcript, dissents, axesNamed }: Disagreement & { axesNamed: boolean }): JSX.Element {
  return (
    <details class="unit">
      <summary>
        <b>{unit.id}</b> {opening(plainText(unit.prompt), PREVIEW_LENGTH)}
        <small>{dissents.map(({ judge }) => judge).join(", ")}</small>
      </summary>
      <Transcript unit={transcript} />
      <dl class="dissents">
        {dissents.map((dissent) => (
          <>
            <dt>
              <b>{dissent.judge}</b> {verdictsOf(dissent, axesNamed)}
            </dt>
            <Reasons dissent={dissent} axesNamed={axesNamed} />
          </>
        ))}
      </dl>
    </details>
  );
}

export function Disagreements({ all, axesNamed }: { all: Disagreement[]; axesNamed: boolean }): JSX.Element {
  const shown = thoseThatFit(all);
  const starts = Array.from({ length: Math.ceil(shown.length / UNITS_PER_FOLD) }, (_, fold) => fold * UNITS_PER_FOLD);
  return (
    <>
      <p>
        At least one judge disagreed with the trusted label on {counted(all.length, "unit")}.
        {shown.length < all.length &&
          ` This page has room for ${whole(shown.length)} of them; the CSV report has the verdicts on all.`}
      </p>
      <p class="note">
        The most widely disputed come first. Where every judge disagrees, check the label and the rubric. Judges whose
        figures are withheld are left out.
      </p>
      {starts.map((start) => {
        const units = shown.slice(start, start + UNITS_PER_FOLD);
        // Each unit becomes a string at once, so that the elements of thousands are never held together.
        return (
          <details class="units" open={start === 0}>
            <summary>{`Units ${whole(start + 1)} to ${whole(start + units.length)}`}</summary>
            {units.map((disagreement) => raw(<Disputed {...disagreement} axesNamed={axesNamed} />))}
          </details>
        );
      })}
    </>
  );
}
