import type { JSX } from "hono/jsx/jsx-runtime";
import type { Evidence } from "../../analysis/evidence.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { describePurpose } from "../../analysis/verdict/summary.ts";
import type { PresentState } from "../view/answers.ts";
import { answersOf, usableJudges } from "../view/answers.ts";
import { disagreementsOf } from "../view/disagreements.ts";
import { fullSections } from "../view/sections.ts";
import { openingOf } from "../view/verdict.ts";
import { Blocks, Sentence } from "./blocks.tsx";
import { DisagreementList } from "./disagreements.tsx";
import { FILTER_SCRIPT } from "./filter-script.ts";
import { Page } from "./page.tsx";
import { DISAGREEMENTS_ID } from "./unit-link.tsx";

function Masthead({ report, state }: { report: Report; state: PresentState }): JSX.Element {
  const { title, details, headline, tone } = openingOf(report);
  const answers = answersOf(report, state);
  // A pass that no longer holds must not look like a green light.
  const hasLapsed = report.outcome === "pass" && usableJudges(report, state).length === 0;
  return (
    <header>
      <p class="note kicker">The report of {describePurpose(report.purpose)}</p>
      <h1>{title}</h1>
      {details.map((line) => (
        <p class="note">{line}</p>
      ))}
      <p class={`callout headline ${hasLapsed ? "void" : tone}`}>{headline}</p>
      {answers.length > 0 && (
        <div class="answers">
          <Blocks blocks={[{ kind: "tiles", tiles: answers }]} />
        </div>
      )}
      {report.warnings.length > 0 && (
        <ul class="callout unsure" aria-label="Warnings">
          {report.warnings.map(({ message }) => (
            <li>
              <Sentence text={message} />
            </li>
          ))}
        </ul>
      )}
    </header>
  );
}

/** One self-contained file. Its script only filters the disagreements, and all else works without it. */
export function renderHtml(report: Report, evidence: Evidence, state: PresentState): string {
  const sections = fullSections(report).map(({ title, blocks }, index) => ({
    id: `section-${index + 1}`,
    title,
    body: <Blocks blocks={blocks} />,
  }));
  const disagreements = disagreementsOf(report, evidence);
  const hasUnits = disagreements.disputed + disagreements.missed > 0;
  if (hasUnits) {
    const body = <DisagreementList report={report} disagreements={disagreements} />;
    sections.push({ id: DISAGREEMENTS_ID, title: "Disagreements", body });
  }
  return String(
    <Page title={`${report.name} · judgeproof`} script={hasUnits ? FILTER_SCRIPT : undefined}>
      <Masthead report={report} state={state} />
      <nav aria-label="Sections">
        {sections.map(({ id, title }) => (
          <a href={`#${id}`}>{title}</a>
        ))}
      </nav>
      {sections.map(({ id, title, body }) => (
        <section id={id}>
          <h2>{title}</h2>
          {body}
        </section>
      ))}
      <footer class="note">
        Made by judgeproof from the stored judgments of run {report.id}. The figures are agreement with the trusted
        labels, which can themselves be wrong.
      </footer>
    </Page>,
  );
}
