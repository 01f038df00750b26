import type { PageScript } from "./page.tsx";

/**
 * Filters the units that are already on the page. It takes them out of their folds and puts back a hundred at a time,
 * so the browser never lays out more than the reader has asked for.
 */
export const FILTER_SCRIPT: PageScript = {
  source: String.raw`
const form = document.querySelector(".filters");
const list = document.querySelector(".unit-list");
const more = document.querySelector(".more");
const status = form.querySelector("[role=status]");
const columns = list.dataset.columns.split(" ").map((column) => column.split(","));
const unitsIn = (parent, selector) => Array.from(parent.querySelectorAll(selector), (element) => ({ element }));
const disputed = unitsIn(list, ".unit");
let everyUnit;
const decoder = document.createElement("textarea");
const AT_ONCE = 100;
let found = [];

const comparable = (text) => text.normalize("NFKC").toLowerCase();
const allows = (chosen, value) => !chosen || chosen === value;
const isVerdict = (result) => result.includes("-");
const agrees = (result) => /^(\w+)-\1$/.test(result);
const DIRECTIONS = {
  "": (result) => !agrees(result),
  disagrees: (result) => isVerdict(result) && !agrees(result),
  agrees,
  scored: isVerdict,
  asked: () => true,
  all: () => true,
};
const whole = (count) => count.toLocaleString("en-GB");

// The undisputed units are built only once a filter can find one.
function unitsFor({ direction }) {
  if (!["agrees", "scored", "asked", "all"].includes(direction) && !agrees(direction)) return disputed;
  if (!everyUnit) {
    const others = document.createElement("template");
    others.innerHTML = document.querySelector(".others")?.textContent ?? "";
    everyUnit = [...disputed, ...unitsIn(others.content, ".brief")];
  }
  return everyUnit;
}

// A unit's id, texts and reasons, without the page's own words. They are read from markup, which may not be built yet.
function textOf(unit) {
  if (unit.text === undefined) {
    const { element } = unit;
    const markup = element.matches(".brief")
      ? element.innerHTML
      : element.querySelector("b").innerHTML + " " + element.lastElementChild.innerHTML;
    decoder.innerHTML = markup.replace(/<(table|dt|small|i)\b.*?<\/\1>|<[^>]*>/gs, " ");
    unit.text = comparable(decoder.value);
  }
  return unit.text;
}

function hasResult(unit, filter) {
  // A disputed unit has some error, so the page opens without reading any unit's results.
  if (!filter.judge && !filter.axis && !filter.agreeing && ["", "all"].includes(filter.direction)) return true;
  unit.results ??= unit.element.dataset.results.split(" ").flatMap((results, place) =>
    results.split(",").filter(Boolean).map((result) => [...columns[place], result]));
  const fits = DIRECTIONS[filter.direction] ?? ((result) => result === filter.direction);
  const isGotRightOn = (axis) =>
    unit.results.some(([judge, own, result]) => judge === filter.agreeing && own === axis && agrees(result));
  return unit.results.some(([judge, axis, result]) =>
    allows(filter.judge, judge) &&
    allows(filter.axis, axis) &&
    fits(result) &&
    (!filter.agreeing || isGotRightOn(axis)));
}

function showMore() {
  const next = found.slice(list.children.length, list.children.length + AT_ONCE).map((unit) => unit.element);
  for (const { lastElementChild: body } of next) {
    if (body.matches("noscript")) body.outerHTML = body.innerHTML;
  }
  list.append(...next);
  more.hidden = list.children.length === found.length;
  return next[0];
}

function applyFilters() {
  const filter = Object.fromEntries(new FormData(form));
  const words = comparable(filter.search).match(/\S+/g) ?? [];
  const units = unitsFor(filter);
  const among = filter.among && new Set(form.elements.among.selectedOptions[0].dataset.places.match(/\d+/g));
  found = units.filter((unit, place) =>
    (!among || among.has(String(place))) &&
    allows(filter.group, unit.element.dataset.group) &&
    hasResult(unit, filter) &&
    words.every((word) => textOf(unit).includes(word)));
  status.textContent = whole(found.length) + " of " + whole(units.length) + (units.length === 1 ? " unit" : " units");
  list.replaceChildren();
  showMore();
}

function setFilters(query) {
  const filter = new URLSearchParams(query);
  for (const field of form.querySelectorAll("[name]")) field.value = filter.get(field.name) ?? "";
  applyFilters();
}

form.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
form.querySelector("button").addEventListener("click", () => setFilters(""));
more.addEventListener("click", () => {
  const first = showMore();
  (first.querySelector("summary") ?? first).focus();
});
for (const link of document.querySelectorAll("a[data-filter]")) {
  link.addEventListener("click", () => setFilters(link.dataset.filter));
}
form.hidden = false;
applyFilters();
`,
};
