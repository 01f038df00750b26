import type { Report } from "../../analysis/schema/report.ts";
import { batterySection, biasesFoundSection } from "./bias.ts";
import { present, type Section } from "./blocks.ts";
import { costSection, isPriced, missesSection } from "./calls.ts";
import { comparisonsSection } from "./comparisons.ts";
import { controlSections } from "./controls.ts";
import { eightNumbersSection } from "./eight-numbers.ts";
import { directionSection, positionSection, scoresSection, sidesSection } from "./errors.ts";
import { panelsSection } from "./panels.ts";
import { ratersSection } from "./raters.ts";
import { recordSection } from "./record.ts";
import { axesSection, groupsSection } from "./slices.ts";
import { labelChangesSection, nextStepsSection, reasonsSection, warningsSection } from "./verdict.ts";

/** For a terminal, where the last lines are the ones left on the screen. */
export const briefSections = (report: Report): Section[] =>
  present([
    eightNumbersSection(report),
    scoresSection(report),
    axesSection(report),
    isPriced(report) ? costSection(report) : null,
    ...controlSections(report),
    reasonsSection(report),
    ratersSection(report),
    labelChangesSection(report),
    missesSection(report),
    warningsSection(report),
    biasesFoundSection(report),
    panelsSection(report),
    nextStepsSection(report),
  ]);

/** All that follows the headline and the warnings, the most important first. */
export const fullSections = (report: Report): Section[] =>
  present([
    reasonsSection(report),
    labelChangesSection(report),
    eightNumbersSection(report),
    nextStepsSection(report),
    panelsSection(report),
    missesSection(report),
    ratersSection(report),
    positionSection(report),
    sidesSection(report),
    scoresSection(report),
    batterySection(report),
    directionSection(report),
    axesSection(report),
    groupsSection(report),
    comparisonsSection(report),
    ...controlSections(report),
    costSection(report),
    recordSection(report),
  ]);
