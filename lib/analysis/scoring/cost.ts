import { quantileSorted } from "simple-statistics";
import { moneyFor, sumOfTokens } from "../../model/deployment.ts";
import { groupBy } from "../../stats/share.ts";
import type { Cost, ServedModel } from "../schema/judge.ts";
import type { JudgeInRun } from "./score-judge.ts";

export function costOf({ judgments, price, orders }: Pick<JudgeInRun, "judgments" | "price" | "orders">): Cost {
  const tokens = sumOfTokens(judgments.map((judgment) => judgment.tokens));

  const answered = judgments.filter(({ outcome }) => outcome.kind !== "transport-miss");
  const known = tokens && price && answered.every((judgment) => judgment.tokens);
  const money = known ? moneyFor(tokens, price) : null;

  const billedCalls = judgments.filter((judgment) => judgment.tokens).length;

  const latencies = answered.map(({ latencyMs }) => latencyMs).filter((latency) => latency !== null);
  latencies.sort((left, right) => left - right);
  return {
    tokens,
    money,
    moneyPerThousandUnits: money === null ? null : (1000 * orders.length * money) / billedCalls,
    latencyMs:
      latencies.length > 0 ? { median: quantileSorted(latencies, 0.5), p95: quantileSorted(latencies, 0.95) } : null,
  };
}

/** In the order in which they first answered. */
export function servedModelsOf({ judgments }: Pick<JudgeInRun, "judgments">): ServedModel[] {
  return [...groupBy(judgments, ({ servedModel }) => servedModel ?? undefined)]
    .map(([model, served]) => {
      const times = served.map(({ at }) => at).filter((at) => at !== null);
      times.sort();
      return { model, calls: served.length, firstAt: times[0] ?? null, lastAt: times.at(-1) ?? null };
    })
    .sort((left, right) => (left.firstAt ?? "").localeCompare(right.firstAt ?? ""));
}
