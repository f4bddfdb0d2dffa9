// Verdicts on the open card, and taking them back.

import { debounced, lastOnly, part, post } from "./api.js";
import { changes, showProblem } from "./draft.js";
import { changing, noticesToDismiss } from "./live.js";
import { list, open, openId, pane, rowOf, rows } from "./panes.js";
import { complain, toast } from "./toast.js";

const UNDO_WINDOW = 1000 * list.dataset.undoSeconds;
const SNOOZE_UNDO_WINDOW = 8000;
// The second half of a double press must not approve a card that has only just appeared.
const SETTLING = 400;

const snoozing = document.getElementById("snooze");
const snoozeWords = snoozing.querySelector("input");
const snoozeTime = document.getElementById("until");
const newest = lastOnly();
let busy = false;

const is = (kind) => pane.firstElementChild.classList.contains(kind);

// Verdicts that can still be taken back, newest last. They outlast a visit to another page.
function undoable() {
  return JSON.parse(sessionStorage.undo ?? "[]").filter((entry) => entry.until > Date.now());
}

function showUndo() {
  const entry = undoable().at(-1);
  if (entry) toast(entry.text, { until: entry.until, undo: undoNewest });
  return Boolean(entry);
}

async function undoNewest() {
  const entries = undoable();
  const entry = entries.pop();
  sessionStorage.undo = JSON.stringify(entries);
  if (!entry) return;
  await changing(async () => {
    await Promise.all(entry.ids.map((id) => post(`/api/v1/cards/${id}/${entry.route}`, entry.body)));
    if (!showUndo()) toast("Undone.");
    await open(entry.ids[0]);
  }).catch(complain);
}

// It is taken back by posting `body` to each card's `route`.
function offerUndo(text, ids, until, route = "undo", body = {}) {
  if (until <= Date.now()) return toast(text);
  sessionStorage.undo = JSON.stringify([...undoable(), { text, ids, until, route, body }]);
  showUndo();
}

function moveOn(ids) {
  const listed = rows().map((row) => row.dataset.id);
  const at = Math.max(0, listed.indexOf(openId()));
  const next = [...listed.slice(at), ...listed.slice(0, at).reverse()].find((id) => !ids.includes(id));
  for (const id of ids) rowOf(id)?.parentElement.remove();
  if (ids.includes(openId())) return open(next);
}

async function alone(change) {
  if (busy) return;
  busy = true;
  await changing(change).finally(() => (busy = false));
}

function give(route, body, tell) {
  const id = openId();
  return alone(async () => {
    const until = Date.now() + UNDO_WINDOW;
    try {
      await post(`/api/v1/cards/${id}/${route}`, body);
    } catch (error) {
      // A stale card's state says more, and the refresh that follows brings it.
      return id === openId() && error.status !== 409 ? showProblem(error.message) : complain(error);
    }
    tell(id, until);
    await moveOn([id]);
  });
}

function verdict(route, body, words) {
  const subject = pane.querySelector("h2").textContent;
  return give(route, body, (id, until) => offerUndo(`${words}: ${subject}`, [id], until));
}

function snooze(words) {
  snoozing.close();
  const tell = (id) => offerUndo(`Snoozed: ${words}`, [id], Date.now() + SNOOZE_UNDO_WINDOW, "snooze", { until: null });
  return give("snooze", { until: words }, tell);
}

async function readSnoozeWords() {
  const words = new URLSearchParams({ words: snoozeWords.value });
  snoozeTime.innerHTML = await newest(snoozeWords.value ? part(`/cards/${openId()}/snooze?${words}`) : Promise.resolve(""));
  return Boolean(snoozeTime.querySelector("time"));
}

async function dismissNotices() {
  const until = Date.now() + UNDO_WINDOW;
  const { dismissed } = await (await post("/api/v1/cards/dismiss", { ids: noticesToDismiss() })).json();
  if (!dismissed.length) return toast("Those notices no longer wait.");
  offerUndo(`Dismissed ${dismissed.length} ${dismissed.length === 1 ? "notice" : "notices"}`, dismissed, until);
  await moveOn(dismissed);
}

const actions = {
  accept() {
    if (pane.querySelector("#draft")?.ariaBusy) return showProblem("A file is still being attached.");
    const words = is("email") ? "Sending" : is("meeting") ? "Booking" : "Allowed";
    return verdict(Object.keys(changes()).length ? "edit" : "accept", changes(), words);
  },
  ignore: () => verdict("ignore", {}, is("notice") ? "Dismissed" : "Ignored"),
  wake: () => give("snooze", { until: null }, () => toast("It is back in the inbox.")),
  undo: () => alone(() => post(`/api/v1/cards/${openId()}/undo`).then(() => open(openId()), complain)),
  snooze() {
    snoozeWords.value = snoozeTime.innerHTML = "";
    snoozing.showModal();
  },
  async preview() {
    try {
      document.getElementById("letter").innerHTML = await part(`/cards/${openId()}/preview`, changes());
      document.getElementById("preview").showModal();
    } catch (error) {
      showProblem(error.message);
    }
  },
};

pane.addEventListener("click", (event) => {
  const button = event.target.closest("[data-do]");
  if (button && !button.ariaDisabled && event.detail < 2) actions[button.dataset.do]();
});
pane.addEventListener("submit", (event) => {
  event.preventDefault();
  const words = is("question") ? "Answered" : is("notice") ? "Drafting a reply" : "Redrafting";
  verdict("feedback", { text: event.target.elements.words.value }, words);
});
pane.addEventListener("opened", () => {
  const accept = pane.querySelector("[data-do=accept]") ?? {};
  accept.ariaDisabled = "true";
  setTimeout(() => (accept.ariaDisabled = null), SETTLING);
});
list.addEventListener("click", ({ target }) => target.closest("#dismiss") && alone(dismissNotices).catch(complain));

snoozing.addEventListener("input", debounced(() => readSnoozeWords().catch(complain), 150));
snoozing.addEventListener("click", ({ target }) => target.dataset.until && snooze(target.dataset.until));
snoozeWords.form.addEventListener("submit", (event) => {
  event.preventDefault();
  readSnoozeWords().then((understood) => understood && snooze(snoozeWords.value), complain);
});
showUndo();
