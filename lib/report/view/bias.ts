import type { Battery, BiasTest, Favouritism } from "../../analysis/schema/bias.ts";
import type { Report } from "../../analysis/schema/report.ts";
import { percent, pValue, shift, signed } from "../../base/wording.ts";
import {
  type Cell,
  type Columns,
  excerpts,
  fold,
  type Item,
  list,
  type MaybeBlock,
  note,
  present,
  type Section,
  section,
  table,
} from "./blocks.ts";
import { type JudgeRow, measuredOf } from "./judge-rows.ts";
import { AMONG, outOfScored, type Scope, type UnitFilter, unitCount, whose } from "./unit-filter.ts";

export const TEST_NAMES: Record<BiasTest["test"], string> = {
  position: "Position",
  verbosity: "Verbosity",
  leniency: "Leniency",
  "self-enhancement": "Self-enhancement",
  "no-reference": "No reference",
  "score-clustering": "Score clustering",
};

export const statusCell = (status: BiasTest["status"] | Favouritism["status"]): Cell =>
  status === "found" ? { text: status, tone: "bad" } : { text: status.replace("-", " ") };

/** Without plus signs, since some figures are rates and not differences. */
export const biasFigure = ({ figure }: BiasTest): string | null =>
  figure && shift(figure.value, figure.interval).replaceAll("+", "");

/** The self-enhancement test may give the same finding as the favouritism control. */
function biasesFound({ name, battery, favouritism }: JudgeRow): Item[] {
  const found = present([...(battery?.tests ?? []), favouritism]).filter(({ status }) => status === "found");
  const findings = new Set(found.map(({ finding }) => finding));
  return findings.size > 0 ? [{ lead: name, text: [...findings].join(" ") }] : [];
}

export const biasesFoundSection = (report: Report): Section | null =>
  section("Biases found", [list(measuredOf(report).flatMap(biasesFound))]);

function overview(judges: JudgeRow[]): MaybeBlock {
  const columns: Columns<JudgeRow> = { Judge: (judge) => judge.name };
  for (const [test, heading] of Object.entries(TEST_NAMES)) {
    columns[heading] = ({ battery }) => {
      const result = battery?.tests.find((candidate) => candidate.test === test);
      return result && statusCell(result.status);
    };
  }
  return table("The bias battery", judges, columns);
}

const batteryDetail = ({ tests, lengthBuckets }: Battery, scope: Scope): MaybeBlock[] => [
  list(
    tests.map(({ test, finding, advice }) => ({ lead: TEST_NAMES[test], text: present([finding, advice]).join(" ") })),
  ),
  table("Each test's figure", tests, {
    Test: ({ test }) => TEST_NAMES[test],
    Measure: ({ measure }) => measure,
    "Per cent (95% interval)": biasFigure,
    "Adjusted p": ({ p }) => pValue(p),
  }),
  table("Pass rate by length", lengthBuckets, {
    Words: (bucket) => bucket.words,
    Units: ({ n, words }) => unitCount(n, { ...scope, among: AMONG.length(words), direction: "scored" }),
    "Judge passes": (bucket) => percent(bucket.judgePassRate),
    "Trusted labels pass": (bucket) => percent(bucket.trustedPassRate),
  }),
];

function favouritismDetail(judge: JudgeRow): MaybeBlock[] {
  const { name, battery, favouritism } = judge;
  if (!favouritism) return [];
  const repeated = battery?.tests.some(({ finding }) => finding.includes(favouritism.finding));
  const { family, conflictUnits, ownElevation, otherElevation, difference, controls, byFamily } = favouritism;
  const own = { judge: name, family, difference, conflictUnits, ownElevation, otherElevation };
  const staked: UnitFilter = { ...whose(judge), among: AMONG.stake(family ?? ""), direction: "scored" };
  const rows: Partial<typeof own>[] = difference === null ? [] : [own, ...controls];
  return [
    repeated ? null : list([{ lead: "Family bias", text: favouritism.finding }]),
    table("Favour toward this judge's family, beside judges of other families, in points", rows, {
      Judge: (row) => row.judge,
      Family: (row) => row.family,
      Difference: (row) => signed(row.difference),
      "Where the family wrote": (row) => signed(row.ownElevation),
      Elsewhere: (row) => signed(row.otherElevation),
      "Units in conflict": (row) => (row.conflictUnits === undefined ? null : unitCount(row.conflictUnits, staked)),
    }),
    table("Disagreements by who wrote the response", byFamily, {
      Family: (row) => row.family,
      Disagreements: (row) => percent(row.disagreements.rate),
      Units: (row) => outOfScored(row.disagreements, "disagrees", { ...whose(judge), among: AMONG.author(row.family) }),
    }),
  ];
}

function judgeDetail(judge: JudgeRow): MaybeBlock[] {
  const { name, battery } = judge;
  const approvals = battery?.approvals.map((excerpt) => ({ title: excerpt.unit, excerpt })) ?? [];
  return [
    fold(`${name}: every test`, [
      ...(battery ? batteryDetail(battery, whose(judge)) : []),
      ...favouritismDetail(judge),
    ]),
    fold(`${name}: approvals to check by hand`, [excerpts(approvals)]),
  ];
}

export function batterySection(report: Report): Section | null {
  const judges = measuredOf(report);
  return section("Biases", [
    overview(judges),
    note("“Not found” means that these units did not show the bias. A small dataset can miss one."),
    list(judges.flatMap(biasesFound)),
    ...judges.flatMap(judgeDetail),
  ]);
}
