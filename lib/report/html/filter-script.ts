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
const units = Array.from(list.querySelectorAll(".unit"), (element) => ({
  element,
  group: element.dataset.group,
  results: element.dataset.results.split(" ").map((result) => result.split(",")),
}));
const decoder = document.createElement("textarea");
const AT_ONCE = 100;
let found = [];

const comparable = (text) => text.normalize("NFKC").toLowerCase();
const allows = (chosen, value) => !chosen || chosen === value;
const isDisagreement = (outcome) => outcome.includes("-");
const whole = (count) => count.toLocaleString("en-GB");

// A unit's id, texts and reasons, without the page's own words. They are read from markup, which may not be built yet.
function textOf(unit) {
  if (unit.text === undefined) {
    const markup = unit.element.querySelector("b").innerHTML + " " + unit.element.lastElementChild.innerHTML;
    decoder.innerHTML = markup.replace(/<(table|dt|small|i)\b.*?<\/\1>|<[^>]*>/gs, " ");
    unit.text = comparable(decoder.value);
  }
  return unit.text;
}

function hasFault({ results }, filter) {
  const agreesOn = (axis) =>
    results.some((result) => result[0] === filter.agreeing && result[1] === axis && result[2] === "agrees");
  return results.some(([judge, axis, outcome]) =>
    outcome !== "agrees" &&
    allows(filter.judge, judge) &&
    allows(filter.axis, axis) &&
    (filter.direction === "disagrees" ? isDisagreement(outcome) : allows(filter.direction, outcome)) &&
    (!filter.agreeing || agreesOn(axis)));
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
  found = units.filter((unit) =>
    allows(filter.group, unit.group) && hasFault(unit, filter) && words.every((word) => textOf(unit).includes(word)));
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
more.addEventListener("click", () => showMore().querySelector("summary").focus());
for (const link of document.querySelectorAll("a[data-filter]")) {
  link.addEventListener("click", () => setFilters(link.dataset.filter));
}
form.hidden = false;
applyFilters();
`,
};
