import type { JSX } from "hono/jsx/jsx-runtime";
import type { Evidence } from "../../analysis/evidence.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { describePurpose } from "../../analysis/verdict/summary.ts";
import { disagreementsOf, shownJudges } from "../view/disagreements.ts";
import { fullSections } from "../view/sections.ts";
import { openingOf } from "../view/verdict.ts";
import { Blocks, Sentence } from "./blocks.tsx";
import { Disagreements } from "./disagreements.tsx";
import { Page } from "./page.tsx";

function Masthead({ report }: { report: Report }): JSX.Element {
  const { title, details, headline, tone } = openingOf(report);
  return (
    <header>
      <p class="note kicker">The report of {describePurpose(report.purpose)}</p>
      <h1>{title}</h1>
      {details.map((line) => (
        <p class="note">{line}</p>
      ))}
      <p class={`callout headline ${tone}`}>{headline}</p>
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

/** One self-contained file, with no script. */
export function renderHtml(report: Report, evidence: Evidence): string {
  const sections = fullSections(report).map(({ title, blocks }) => ({ title, body: <Blocks blocks={blocks} /> }));
  const disagreements = disagreementsOf(shownJudges(report, evidence));
  if (disagreements.length > 0) {
    const body = <Disagreements all={disagreements} axesNamed={report.axes.length > 1} />;
    sections.push({ title: "Disagreements", body });
  }
  return String(
    <Page title={`${report.name} · judgeproof`}>
      <Masthead report={report} />
      <nav aria-label="Sections">
        {sections.map(({ title }, index) => (
          <a href={`#section-${index + 1}`}>{title}</a>
        ))}
      </nav>
      {sections.map(({ title, body }, index) => (
        <section id={`section-${index + 1}`}>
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
