import type { PageScript } from "../../report/html/page.tsx";

export const KEPT_ANOTHER =
  "That unit had already been answered, in another tab or by someone else. That answer was kept, and yours was not.";

/**
 * Adds keys and speed to a page that works without it. The next units are fetched ahead, so a key never waits for the
 * network. Each answer goes into the browser's storage first, and leaves it only when the server has taken it.
 */
const source = `
const outbox = "judgeproof " + location.pathname + " ";
const waiting = () => Object.keys(localStorage).filter((key) => key.startsWith(outbox)).sort();
const token = new URLSearchParams(location.search).get("token");
const address = (query) => "?" + new URLSearchParams({ token, ...query });
const [progress, done, saving, trouble] = ["progress", "#done", "#saving", "#trouble"].map((name) =>
  document.querySelector(name),
);
const RETRY_MS = 2000;
const TIMEOUT_MS = 15000;
const FETCH_AHEAD = 10;

const forms = new Map();
let form = document.querySelector("form");
let axis = 0;
let isMoving = false;
let isFetching = false;
let lastSavedAt = 0;

const pause = () => new Promise((resolve) => setTimeout(resolve, RETRY_MS));
const isFinished = (one) => one?.dataset.finished === "true";
const axesOf = () => [...form.querySelectorAll("fieldset")];
const isSkipped = () => new URLSearchParams(form.elements.seen.value).has("skip");
const firstOpenAxis = () => axesOf().findIndex((_, place) => form.elements["label-" + place].value === "");

/** Gives the server's answer. It waits out a lost connection, and gives null once the link no longer works. */
async function request(query, options) {
  for (;;) {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const answer = await fetch(address(query), { ...options, signal })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => null);
    if (answer && [403, 410].includes(answer.status)) {
      trouble.textContent =
        "This link has expired or was withdrawn. Ask for a new one, and open it in this browser. " +
        "Answers that are not yet saved are kept here until then.";
      return null;
    }
    if (answer && answer.status < 500 && answer.status !== 429) {
      delete document.body.dataset.offline;
      return answer;
    }
    document.body.dataset.offline = "";
    await pause();
  }
}

function showWaiting() {
  const { length } = waiting();
  saving.textContent = length === 0 ? "All saved" : length + " not yet saved";
}

/** Sends the waiting answers in order, one tab at a time. False if the link no longer works. */
const send = () =>
  navigator.locks.request(outbox, async () => {
    for (let key = waiting()[0]; key; key = waiting()[0]) {
      const { item, body } = JSON.parse(localStorage.getItem(key));
      const answer = await request({ item, script: 1 }, { method: "POST", body });
      if (!answer) return false;
      localStorage.removeItem(key);
      showWaiting();
      if (answer.status === 204) continue;
      const title = forms.get(item)?.querySelector("h2").firstChild.textContent ?? "An earlier unit";
      const why = answer.status === 409 ? ${JSON.stringify(KEPT_ANOTHER)} : "Your answer could not be saved.";
      trouble.textContent = title.trim() + ": " + why;
      forms.delete(item);
      if (form?.dataset.item === item) go(item);
    }
    return true;
  });

function save(isSkip) {
  const fields = new URLSearchParams(new FormData(form));
  fields.delete("seen");
  if (isSkip) fields.set("skip", "1");
  const { seen } = form.elements;
  const body = fields + "&" + new URLSearchParams({ seen: seen.value });
  lastSavedAt = Math.max(Date.now(), lastSavedAt + 1);
  localStorage.setItem(outbox + lastSavedAt, JSON.stringify({ item: form.dataset.item, body }));
  seen.value = fields;

  const finished = isSkip || firstOpenAxis() < 0;
  progress.value += finished - isFinished(form);
  done.textContent = progress.value.toLocaleString("en-GB");
  form.dataset.finished = finished;
  form.querySelector("h2 .badge").hidden = !isSkip;
  showWaiting();
  send();
}

/** False if the link no longer works. */
async function fetchFrom(item) {
  const answer = await request({ item, script: 1 });
  const page = new DOMParser().parseFromString(answer?.text ?? "", "text/html");
  for (const one of page.querySelectorAll("form")) if (!forms.has(one.dataset.item)) forms.set(one.dataset.item, one);
  return answer !== null;
}

function nextAfter(one) {
  let { next } = one.dataset;
  while (isFinished(forms.get(next))) next = forms.get(next).dataset.next;
  return next;
}

async function fetchAhead() {
  let item = form.dataset.item;
  for (let step = 0; step < FETCH_AHEAD && forms.has(item); step++) item = nextAfter(forms.get(item));
  if (isFetching || item === undefined || forms.has(item)) return;
  isFetching = true;
  await fetchFrom(item);
  isFetching = false;
}

function turnTo(place) {
  axis = place;
  for (const [at, fieldset] of axesOf().entries()) fieldset.classList.toggle("current", at === axis);
  const current = axesOf()[axis];
  (current.querySelector("[type=number]") ?? form.querySelector("h2")).focus({ preventScroll: true });
  current.scrollIntoView({ block: "nearest" });
}

/** Where there is no such unit to show, the server says what is left, once it has every answer. */
async function go(item) {
  isMoving = true;
  const isOpen = item === undefined || forms.has(item) || (await fetchFrom(item));
  const next = forms.get(item);
  if (!next && isOpen && (await send())) {
    sessionStorage.setItem(outbox, trouble.textContent);
    return location.replace(address({}));
  }
  isMoving = false;
  if (!next) return;
  form.replaceWith(next);
  form = next;
  // A long unit gets the whole screen, with the rubric just above it.
  scrollBy(0, form.getBoundingClientRect().top - document.querySelector("header").offsetHeight);
  turnTo(Math.max(0, firstOpenAxis()));
  fetchAhead();
}

/** Saves what the form holds, and moves to the next axis, or after the last to the next unit. */
function advance() {
  if (!form.reportValidity()) return;
  save(false);
  if (axis + 1 < axesOf().length) turnTo(axis + 1);
  else if (isFinished(form)) go(nextAfter(form));
  else turnTo(firstOpenAxis());
}

function choose(choice) {
  choice.control.checked = true;
  axis = axesOf().indexOf(choice.closest("fieldset"));
  advance();
}

function skip() {
  for (const input of form.querySelectorAll("fieldset input")) {
    if (input.type === "radio") input.checked = false;
    else input.value = "";
  }
  save(true);
  go(nextAfter(form));
}

function goBack() {
  if (form.dataset.previous !== undefined) go(form.dataset.previous);
}

function actionFor({ key, target }) {
  if (target.name === "note") return ["Enter", "Escape"].includes(key) && (() => turnTo(axis));
  const choice = [...axesOf()[axis].querySelectorAll(".choice")].find(({ dataset }) =>
    dataset.keys.split(" ").includes(key.toLowerCase()),
  );
  if (choice) return () => choose(choice);
  if (key.toLowerCase() === "s") return skip;
  if (key.toLowerCase() === "n") return () => form.elements.note.focus();
  // In a field, the arrow keeps its usual job.
  const isFree = target.tagName !== "INPUT" || target.value === "";
  return key === "ArrowLeft" && isFree && (axis > 0 ? () => turnTo(axis - 1) : goBack);
}

function listen() {
  addEventListener("keydown", (event) => {
    const action = !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing) && actionFor(event);
    if (!action) return;
    event.preventDefault();
    // A key that is held down must not label units that nobody has read.
    if (!event.repeat && !isMoving) action();
  });
  addEventListener("click", (event) => {
    // The arrow keys also click a radio button, and must not give an answer.
    const choice = event.target.tagName !== "INPUT" && event.target.closest(".choice");
    const back = event.target.closest("[rel=prev]");
    if (!choice && !back) return;
    event.preventDefault();
    if (!isMoving) choice ? choose(choice) : goBack();
  });
  addEventListener("submit", (event) => {
    event.preventDefault();
    if (isMoving) return;
    if (event.submitter?.name === "skip") return skip();
    const focused = axesOf().findIndex((fieldset) => fieldset.contains(document.activeElement));
    axis = focused < 0 ? axesOf().length - 1 : focused;
    advance();
  });
  addEventListener("change", ({ target }) => target.name === "note" && save(isSkipped()));
  addEventListener("pagehide", () => document.activeElement.blur());
}

// An answer may have been refused just before the page was made again, and the rater must still be told.
trouble.textContent ||= sessionStorage.getItem(outbox) ?? "";
sessionStorage.removeItem(outbox);

// The page was made before the server had the answers that wait here, so it is made again once it has them.
if (waiting().length > 0) {
  showWaiting();
  form?.remove();
  form = null;
  go(undefined);
} else if (form) {
  document.body.classList.add("keys");
  forms.set(form.dataset.item, form);
  // Reloading then goes on from the first unit that wants an answer.
  history.replaceState(null, "", address({}));
  listen();
  turnTo(Math.max(0, firstOpenAxis()));
  fetchAhead();
}`;

export const LABELLING_SCRIPT: PageScript = { source, posts: true };
