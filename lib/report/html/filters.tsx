import type { JSX } from "hono/jsx/jsx-runtime";
import type { Report } from "../../analysis/schema/report.ts";
import { decisionsIn } from "../../dataset/label.ts";
import type { Disagreements } from "../view/disagreements.ts";
import { measuredOf } from "../view/judge-rows.ts";
import { axisTitle, decidingFirst, groupTitle } from "../view/names.ts";
import type { UnitFilter } from "../view/unit-filter.ts";
import { keyOf } from "./unit-link.tsx";

/** A subset's option lists the places of its units on the page. */
type Option = [value: string, title: string, places?: string];

function Choice({
  name,
  label,
  options,
  any = "Any",
}: {
  name: keyof UnitFilter;
  label: string;
  options: Option[];
  any?: string;
}): JSX.Element | null {
  if (options.length === 0 || (options.length === 1 && name !== "among")) return null;
  return (
    <div>
      <label for={`filter-${name}`}>{label}</label>
      <select id={`filter-${name}`} name={name}>
        <option value="">{any}</option>
        {options.map(([value, title, places]) => (
          <option value={value} data-places={places}>
            {title}
          </option>
        ))}
      </select>
    </div>
  );
}

function directionsOf({ kind }: Report): Option[] {
  const decisions = decisionsIn(kind);
  const errors = decisions.flatMap((trusted) =>
    decisions
      .filter((judged) => judged !== trusted)
      .map((judged): Option => [`${trusted}-${judged}`, `Trusted ${trusted}, judged ${judged}`]),
  );
  return [
    ["disagrees", "Any disagreement"],
    ...errors,
    ["transport", "Transport miss"],
    ["parse", "Parse miss"],
    ["agrees", "Any agreement"],
    ...decisions.map((decision): Option => [`${decision}-${decision}`, `Agreed on ${decision}`]),
    ["scored", "Any verdict"],
    ["asked", "Any verdict or miss"],
    ["all", "Every unit"],
  ];
}

/** Every group that a table links to is here, even if the page has no room for its units. */
function groupsOf(report: Report, { shown, others }: Disagreements): Option[] {
  const inTables = measuredOf(report).flatMap(({ groups, ungrouped }) => [
    ...Object.keys(groups),
    ...(ungrouped ? [null] : []),
  ]);
  const groups = new Set([...inTables, ...[...shown, ...others].map(({ unit }) => unit.group ?? null)]);
  const options = Array.from(groups, (group): Option => [keyOf(group), groupTitle(group)]);
  return options.sort(([, one], [, other]) => one.localeCompare(other, "en", { numeric: true }));
}

function subsetOptions({ shown, others, subsets }: Disagreements): Option[] {
  const places = new Map([...shown, ...others].map(({ unit }, place) => [unit.id, place]));
  return subsets.map(({ title, ids }) => [keyOf(title), title, ids.flatMap((id) => places.get(id) ?? []).join(" ")]);
}

/** Hidden until the script that makes it work has run. */
export function Filters({ report, disagreements }: { report: Report; disagreements: Disagreements }): JSX.Element {
  const judges = disagreements.judges.map(({ name, title }): Option => [keyOf(name), title]);
  const axes = decidingFirst(report).map((axis): Option => [keyOf(axis), axisTitle(axis, report)]);
  return (
    <form class="filters" aria-label="Filter the disagreements" autocomplete="off" hidden>
      <Choice name="judge" label="Judge" options={judges} />
      <Choice name="group" label="Group" options={groupsOf(report, disagreements)} />
      <Choice name="axis" label="Axis" options={axes} />
      <Choice name="direction" label="Direction" options={directionsOf(report)} any="Any error" />
      <Choice name="agreeing" label="Got right by" options={judges} />
      <Choice name="among" label="Among" options={subsetOptions(disagreements)} any="All units" />
      <div class="search">
        <label for="filter-search">Search</label>
        <input id="filter-search" name="search" type="search" dir="auto" placeholder="Texts, reasons and ids" />
      </div>
      <p>
        <b role="status" />
        <button type="button">Clear the filters</button>
      </p>
    </form>
  );
}
