import type { Report } from "../../analysis/schema/report.ts";
import { counted, whole } from "../../base/wording.ts";
import type { MaybeBlock, Section } from "./blocks.ts";
import { charts, code, list, note, present, section, text, toneOf } from "./blocks.ts";
import type { CostPoint } from "./chart.ts";

function pointsOf({ judges, panelSearch }: Report): CostPoint[] {
  const candidates = judges.map(({ name, verdict, agreement, cost }) => ({
    // The verdict is named, because a printed chart may have no colour.
    label: `${name} (${verdict})`,
    tone: toneOf(verdict),
    agreement,
    money: cost.moneyPerThousandUnits,
  }));
  const { suggestion } = panelSearch ?? {};
  const suggested = suggestion && {
    label: `${suggestion.name} (suggested)`,
    tone: "void" as const,
    agreement: suggestion.agreement,
    money: suggestion.moneyPerThousandUnits,
  };
  return present([...candidates, suggested]).flatMap(({ agreement, money, ...point }) =>
    agreement && money !== null ? { ...point, ...agreement, money } : [],
  );
}

export function costChart(report: Report): MaybeBlock {
  const points = pointsOf(report).sort((one, other) => one.money - other.money);
  return charts([
    points.length > 1 ? { type: "costs", title: "Agreement against cost", points, bar: report.bar } : null,
  ]);
}

export function panelsSection({ judges, panelSearch }: Report): Section | null {
  const cascades = judges.flatMap(({ name, escalated, units, agreement }) =>
    escalated === undefined || !agreement
      ? []
      : { lead: name, text: `${whole(escalated)} of ${counted(units.eligible, "unit")} went past its first stage.` },
  );
  const { finding, suggestion, searched = 0 } = panelSearch ?? {};
  return section("Panels", [
    list(cascades),
    text(finding),
    ...(suggestion
      ? [
          text("To qualify it at no cost, add this to the spec's `judges`, and run again with --reuse:"),
          code(suggestion.lines),
          note(
            `It was picked from ${counted(searched, "panel")}, which will all count among its tries. The figure here allows for that.`,
          ),
        ]
      : []),
  ]);
}
