import type { Miss } from "../../analysis/schema/judge.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { canBeCalled } from "../../analysis/verdict/ranking.ts";
import { counted, duration, listed, money, opening, whole } from "../../base/wording.ts";
import { total } from "../../stats/share.ts";
import { fold, type Item, list, note, type Section, section, table, text } from "./blocks.ts";
import { type JudgeRow, judgeRowsOf } from "./judge-rows.ts";
import { costChart } from "./panels.ts";

const SAMPLE_LENGTH = 160;

export function describeMiss({ kind, cause, filteredFor, count }: Miss, calls: number): string {
  const extent = count === 0 ? "the probe" : `${whole(count)} of ${counted(calls, "call")}`;
  return `A ${kind} miss (${filteredFor.length > 0 ? `${cause} for ${listed(filteredFor)}` : cause}) on ${extent}.`;
}

/** A reply is quoted where misses cost the judge its result. Advice is left to the next steps when they give it. */
function missItem({ name, calls, guard }: JudgeRow, miss: Miss, nextSteps: string[]): Item {
  const advice = nextSteps.some((step) => step.includes(miss.advice)) ? "" : ` ${miss.advice}`;
  const sample = guard && miss.samples.find(({ text }) => text.trim());
  const quotes = sample ? [opening(sample.text, SAMPLE_LENGTH)] : [];
  return { lead: name, text: describeMiss(miss, calls.called) + advice, quotes };
}

export function missesSection(report: Report): Section | null {
  const misses = judgeRowsOf(report).flatMap((judge) => judge.misses.map((miss) => ({ judge, miss })));
  const brief = misses.map(({ judge, miss }) => missItem(judge, miss, report.nextSteps));
  const sampled = misses
    .filter(({ miss }) => miss.samples.length > 0)
    .map(({ judge, miss }) => ({
      lead: judge.name,
      text: miss.cause,
      quotes: miss.samples.map((sample) => `${sample.unit ?? "probe"}: ${sample.text || "(empty)"}`),
    }));
  return section("Misses", [list(brief), fold("Sample replies and errors", [list(sampled)])]);
}

export const isPriced = (report: Report): boolean => judgeRowsOf(report).some(({ cost }) => cost.money !== null);

export function costSection(report: Report): Section | null {
  const called = judgeRowsOf(report).filter(canBeCalled);
  const { cheapestPassing } = report;
  return section("Cost and latency", [
    text(cheapestPassing && `Of the judges that pass and have a known cost, ${cheapestPassing} is the cheapest.`),
    text(
      called.some(({ calls }) => calls.reused > 0)
        ? "These figures include the reused judgments, which an earlier run paid for."
        : null,
    ),
    costChart(report),
    table("Cost and latency of each judge", called, {
      Judge: (judge) => judge.name,
      Calls: (judge) => whole(total(judge.members ?? [judge], ({ calls }) => calls.called)),
      Reused: ({ calls }) => (calls.reused > 0 ? whole(calls.reused) : null),
      "Tokens in": ({ cost }) => whole(cost.tokens?.input),
      "Cache reads": ({ cost }) => whole(cost.tokens?.cacheRead),
      "Cache writes": ({ cost }) => whole(cost.tokens?.cacheWrite),
      "Tokens out": ({ cost }) => whole(cost.tokens?.output),
      Cost: ({ cost }) => money(cost.money),
      "Per 1,000 units": ({ cost }) => money(cost.moneyPerThousandUnits),
      "Median latency": ({ cost }) => duration(cost.latencyMs?.median),
      "p95 latency": ({ cost }) => duration(cost.latencyMs?.p95),
    }),
    note(
      isPriced(report)
        ? "Costs are in the currency of the spec's prices. A dash is an unknown cost, not a free one."
        : "Costs are unknown. Give each judge a price in the spec to see them.",
    ),
  ]);
}
