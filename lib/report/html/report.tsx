import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Evidence } from "../../analysis/evidence.ts";
import type { Grading } from "../../analysis/schema/grading.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { describePurpose } from "../../analysis/verdict/summary.ts";
import type { PresentState } from "../view/answers.ts";
import { leadTilesOf, usableJudges } from "../view/answers.ts";
import type { Section } from "../view/blocks.ts";
import { disagreementsOf } from "../view/disagreements.ts";
import { gradingView } from "../view/grading.ts";
import { fullSections } from "../view/sections.ts";
import type { Opening } from "../view/verdict.ts";
import { openingOf } from "../view/verdict.ts";
import { Blocks, Sentence } from "./blocks.tsx";
import { DisagreementList } from "./disagreements.tsx";
import { FILTER_SCRIPT } from "./filter-script.ts";
import type { PageScript } from "./page.tsx";
import { Page } from "./page.tsx";
import { DISAGREEMENTS_ID } from "./unit-link.tsx";

interface DocumentProps {
  kicker: string;
  opening: Opening;
  /** What stands under the headline. */
  lead?: Child;
  sections: { id: string; title: string; body: JSX.Element }[];
  footer: string;
  script?: PageScript | undefined;
}

function Document({ kicker, opening, lead, sections, footer, script }: DocumentProps): JSX.Element {
  const { title, details, headline, tone } = opening;
  return (
    <Page title={`${title} · judgeproof`} script={script}>
      <header>
        <p class="note kicker">{kicker}</p>
        <h1>{title}</h1>
        {details.map((line) => (
          <p class="note">{line}</p>
        ))}
        <p class={`callout headline ${tone}`}>{headline}</p>
        {lead}
      </header>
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
      <footer class="note">{footer}</footer>
    </Page>
  );
}

const rendered = (sections: Section[]): DocumentProps["sections"] =>
  sections.map(({ title, blocks }, index) => ({ id: `section-${index + 1}`, title, body: <Blocks blocks={blocks} /> }));

function Lead({ report, state }: { report: Report; state: PresentState }): JSX.Element {
  const answers = leadTilesOf(report, state);
  return (
    <>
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
    </>
  );
}

/** One self-contained file. Its script only filters the disagreements, and all else works without it. */
export function renderHtml(report: Report, evidence: Evidence, state: PresentState): string {
  const sections = rendered(fullSections(report));
  const body = <DisagreementList report={report} disagreements={disagreementsOf(report, evidence)} />;
  sections.push({ id: DISAGREEMENTS_ID, title: "Disagreements", body });
  // A pass that no longer holds must not look like a green light.
  const hasLapsed = report.outcome === "pass" && usableJudges(report, state).length === 0;
  return String(
    <Document
      kicker={`The report of ${describePurpose(report.purpose, report.dataset.part)}`}
      opening={{ ...openingOf(report), ...(hasLapsed && { tone: "void" }) }}
      lead={<Lead report={report} state={state} />}
      sections={sections}
      footer={
        `Made by judgeproof from the stored judgments of run ${report.id}. ` +
        "The figures are agreement with the trusted labels, which can themselves be wrong."
      }
      script={FILTER_SCRIPT}
    />,
  );
}

export function renderGradingHtml(grading: Grading): string {
  const { opening, sections } = gradingView(grading);
  const footer =
    `Made by judgeproof from the stored judgments of grading ${grading.id}. ` +
    "An estimate is of what the trusted labels would say, and they can themselves be wrong.";
  return String(
    <Document kicker="The result of a grading" opening={opening} sections={rendered(sections)} footer={footer} />,
  );
}
