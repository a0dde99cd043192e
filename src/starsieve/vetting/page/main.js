// Where the reviewer is, and what the keys do.

import { $, count, make, say, typed } from "./dom.js";
import { form, listed, offerKinds } from "./filters.js";
import * as gallery from "./gallery.js";
import { about, chooseKind, kinds, nameOf } from "./kinds.js";
import { ask, recall } from "./server.js";
import * as single from "./star.js";
import { REJECTED, accepting, kindOf, periodOf, record, refresh, rejecting, stateOf, undo, verdictOf } from "./verdicts.js";

const POLL = 2000; // milliseconds between looks at the file
const NUDGE = 0.02; // cycles over the whole curve

let stars = [];
// `list` holds still while verdicts are given. On a round of stars that were picked out, it is
// those stars, and `after` is the place to go on from.
let place = { view: "gallery", list: [], at: 0, after: null };

const current = () => place.list[place.at];
const pageStart = () => place.at - (place.at % gallery.grid().length);
const pageFrom = (start) => place.list.slice(start, start + gallery.grid().length);

// Actions run one after another, so keys may be pressed ahead of the disk. A fault drops the rest.

const waiting = [];
let isBusy = false;

async function act(action, isUrgent = false) {
  waiting[isUrgent ? "unshift" : "push"](action);
  if (isBusy) return;
  const complain = (fault) => {
    waiting.length = 0;
    say(fault.message, true);
  };
  for (isBusy = true; waiting.length; ) await Promise.resolve().then(waiting.shift()).catch(complain).then(draw).catch(complain);
  isBusy = false;
}

// Moving

function go(at) {
  place = at >= place.list.length && place.after ? place.after : { ...place, at: Math.min(Math.max(at, 0), place.list.length) };
}

function step(stars) {
  if (place.view === "star" || place.at + stars < place.list.length) go(place.at + stars);
}

function turn(pages) {
  go(current() ? pageStart() + pages * gallery.grid().length : place.at + Math.min(pages, 0));
}

function open(view) {
  place = place.after && view === "gallery" ? place.after : { ...place, view };
}

function relist() {
  place = { view: place.view, list: listed(stars), at: 0, after: null };
}

// Judging

async function judge(verdict, star = current()) {
  await record([[star, verdict]], place);
  Object.assign(star, { isPicked: false, trial: undefined });
  say(`${star.id}: ${verdict.label === REJECTED ? "rejected" : nameOf(verdict)}`);
  if (place.view === "star") step(1);
}

function accept() {
  return kindOf(current()).label ? judge(accepting(current())) : pickClass();
}

function reclass(kind) {
  const verdict = accepting(current(), { label: kind.label, subtype: kind.subtype });
  const keepsPeriod = about(kind)?.periodic !== false || current().trial;
  return judge(keepsPeriod ? verdict : { ...verdict, period: null });
}

function pickClass() {
  chooseKind((kind) => act(() => reclass(kind), true));
}

async function takeChoice(key) {
  const kind = (await single.choicesOf(current()))[key - 1];
  if (kind) await reclass(kind);
}

/** Give every star of the page that is still open this verdict, then visit those picked out. */
async function judgePage(verdictFor, done) {
  const page = pageFrom(pageStart());
  const isOpen = (star) => stateOf(star) === "undecided" || star.trial !== undefined;
  const odd = page.filter((star) => star.isPicked || (isOpen(star) && !verdictFor(star).label));
  const rest = page.filter((star) => isOpen(star) && !odd.includes(star));
  if (rest.length) await record(rest.map((star) => [star, verdictFor(star)]), place);
  for (const star of rest) star.trial = undefined;
  say(`${done} ${rest.length}.` + (odd.length ? ` Now the ${odd.length} picked out.` : ""));
  turn(1);
  if (odd.length) place = { view: "star", list: odd, at: 0, after: place };
}

async function takeBack() {
  const step = await undo();
  if (step) place = step.place;
  say(step ? `Undone: ${step.stars.length > 1 ? `${step.stars.length} stars` : step.stars[0].id}` : "Nothing to undo.");
}

async function saveNote(star, text) {
  const note = text.trim().replace(/\s+/g, " ");
  if (note === verdictOf(star).note) return;
  await record([[star, { ...verdictOf(star), note }]], place);
  say("Note saved.");
}

// Folding

async function refold(period, refines = false) {
  const star = current();
  star.trial = period;
  if (!period || !refines) return;
  await draw();
  star.trial = await recall(`stars/${star.at}/refined?period=${encodeURIComponent(period)}`);
}

const multiply = (factor) => refold(periodOf(current()) && periodOf(current()) * factor);

async function nextRival() {
  const periods = single.periodsOf(current(), await single.fetchDetails(current())).map(([period]) => period);
  if (periods.length) await refold(periods[(periods.indexOf(periodOf(current())) + 1) % periods.length]);
}

async function nudge(sign) {
  const bands = await single.fetchCurve(current());
  const span = Math.max(...bands.map(({ time }) => time.at(-1))) - Math.min(...bands.map(({ time }) => time[0]));
  await multiply(1 + sign * NUDGE * Math.min(periodOf(current()) / span, 1));
}

function typePeriod(text) {
  $("#period").value = $("#period").defaultValue;
  if (text.trim() && !(typed(text) > 0 && typed(text) < Infinity)) throw new Error(`"${text}" is no period. Type a number of days.`);
  return refold(text.trim() ? typed(text) : null);
}

async function edit(field) {
  open("star");
  await draw();
  $(field).focus();
  $(field).select();
}

function toggle(setting) {
  single.view[setting] = !single.view[setting];
  return single.drawStar(current(), null, true);
}

function resizeTiles(factor) {
  gallery.resize(factor);
  gallery.forgetPage();
}

// The keys. `views` are where one works, `shown` where the foot of the page lists it.

const KEYS = [
  { keys: ["Enter"], does: "Accept the page", views: "gallery", shown: "gallery", run: () => judgePage(accepting, "Accepted") },
  { keys: [" "], does: "Pick out", views: "gallery", shown: "gallery", run: () => (current().isPicked = !current().isPicked) },
  { keys: ["a"], does: "Accept", shown: "gallery star", run: accept },
  { keys: ["Enter"], does: "Accept", views: "star", run: accept },
  { keys: ["r", "x"], does: "Reject", shown: "gallery star", run: () => judge(rejecting(current())) },
  { keys: ["R", "X"], does: "Reject the page", views: "gallery", run: () => judgePage(rejecting, "Rejected") },
  { keys: ["c"], does: "Class", shown: "gallery star", run: pickClass },
  { keys: ["1", "2", "3"], does: "Take a runner-up", views: "star", run: takeChoice },
  { keys: ["n"], does: "Note", shown: "star", run: () => edit("#note") },
  { keys: ["h"], does: "Half", shown: "gallery star", run: () => multiply(0.5) },
  { keys: ["d"], does: "Double", shown: "gallery star", run: () => multiply(2) },
  { keys: ["v"], does: "Rival", shown: "star", run: nextRival },
  { keys: ["p"], does: "Type period", shown: "star", run: () => edit("#period") },
  { keys: ["f"], does: "Refine", shown: "star", run: () => refold(periodOf(current()), true) },
  { keys: ["[", "]"], does: "A slightly shorter or longer period", repeats: true, run: (key) => nudge(key === "[" ? -1 : 1) },
  { keys: ["0"], does: "The period that was found", run: () => refold(current().period) },
  { keys: ["b"], does: "Bands aligned or apart", views: "star", run: () => toggle("isAligned") },
  { keys: ["m"], does: "Show or hide the fit", views: "star", run: () => toggle("hasFit") },
  { keys: ["ArrowLeft", "k"], does: "Back", shown: "star", repeats: true, anywhere: true, run: () => step(-1) },
  { keys: ["ArrowRight", "j"], does: "Next", shown: "star", repeats: true, run: () => step(1) },
  { keys: ["ArrowUp"], does: "Row above", views: "gallery", repeats: true, run: () => step(-gallery.grid().columns) },
  { keys: ["ArrowDown"], does: "Row below", views: "gallery", repeats: true, run: () => step(gallery.grid().columns) },
  { keys: [",", "PageUp"], does: "Page back", views: "gallery", shown: "gallery", anywhere: true, run: () => turn(-1) },
  { keys: [".", "PageDown"], does: "Skip the page", views: "gallery", shown: "gallery", run: () => turn(1) },
  { keys: ["+", "-"], does: "Larger or smaller curves", views: "gallery", run: (key) => resizeTiles(key === "+" ? 1.25 : 0.8) },
  { keys: ["o"], does: "Open", views: "gallery", shown: "gallery", run: () => open("star") },
  { keys: ["g", "Escape"], does: "Gallery", views: "star", shown: "star", anywhere: true, run: () => open("gallery") },
  { keys: ["u", "z"], does: "Undo", shown: "gallery star", anywhere: true, run: takeBack },
  { keys: ["/"], does: "Search", anywhere: true, run: () => form.text.select() },
  { keys: ["?"], does: "All keys", shown: "gallery star", anywhere: true, run: () => $("#help").showModal() },
];
const KEY_NAMES = { " ": "Space", ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

const cap = (key) => make("kbd", {}, KEY_NAMES[key] ?? key);

const fieldInUse = () => $("dialog[open] input") ?? $(":is(#filters, #star) :is(input, select):focus");

function press(key, letter = key) {
  const action = () => {
    if (fieldInUse()) return typeAhead(fieldInUse(), letter);
    const binding = KEYS.find(({ keys, views }) => keys.includes(key) && (views ?? place.view) === place.view);
    if (binding && (current() || binding.anywhere)) return binding.run(key);
  };
  if ($("#message").className === "fault") say("");
  act(Object.assign(action, { isKey: true }));
}

/** A key that was pressed before its field had opened is text, and no command. */
function typeAhead(field, key) {
  if (key.length === 1) field.setRangeText?.(key, field.selectionStart, field.selectionEnd, "end");
  field.dispatchEvent(key.length === 1 ? new Event("input", { bubbles: true }) : new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
}

function onKey(event) {
  const isAhead = event.isTrusted && waiting.some((action) => action.isKey);
  if (!isAhead && $("dialog[open]")) return;
  if (!isAhead && fieldInUse()) {
    if (event.key === "Escape" && event.target.id === "note") event.target.value = verdictOf(event.target.star).note;
    if (["Enter", "Escape"].includes(event.key)) event.target.blur();
    return;
  }
  // Caps Lock must not turn "reject" into "reject the page".
  const key = event.key.length === 1 && !event.shiftKey ? event.key.toLowerCase() : event.key;
  const binding = KEYS.find(({ keys }) => keys.includes(key));
  const isCommand = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr types [ and ]
  if ((isCommand && key !== "z") || (key.length > 1 && (!binding || event.altKey))) return;
  if (event.target.matches("button") && ["Enter", " "].includes(key)) return;
  event.preventDefault();
  event.stopPropagation();
  if (!event.repeat || (binding?.repeats && !isAhead)) press(key, event.key);
}

// Drawing

async function draw() {
  const { view, list, at } = place;
  const [star, start] = [current(), pageStart()];
  const page = view === "gallery" ? pageFrom(start) : [];
  if (star) await (view === "star" ? single.fetchCurve(star) : gallery.fetchPage(page));
  for (const name of ["gallery", "star"]) {
    $(`#${name}`).hidden = !star || view !== name;
    $(`#to-${name}`).className = view === name ? "on" : "";
  }
  drawKeys(view);
  const undecided = drawProgress();
  const where = view === "star" ? `${place.after ? "Picked out" : "Star"} ${count(at + 1)}` : `${count(start + 1)}–${count(start + page.length)}`;
  $("#place").textContent = star ? `${where} of ${count(list.length)}` : "";
  $("#ending").hidden = Boolean(star);
  if (!star) return drawEnding(undecided);
  if (view === "star") await single.drawStar(star, list[at + 1]);
  else {
    if (!gallery.isDrawn(page)) await gallery.drawPage(page);
    gallery.markPage(star);
  }
  document.body.dataset.star = star.id;
  if (view === "star") list.slice(at + 1, at + 3).forEach(single.fetchCurve);
  else if (list[start + page.length]) gallery.fetchPage(pageFrom(start + page.length));
}

function drawKeys(view) {
  if ($("#keys").view === view) return;
  const button = ({ keys: [key], does }) => make("button", { onclick: () => press(key) }, cap(key), does);
  Object.assign($("#keys"), { view }).replaceChildren(...KEYS.filter(({ shown }) => shown?.includes(view)).map(button));
  const line = ({ keys, does }) => make("p", {}, ...keys.map(cap), ` ${does}`);
  $("#help div").replaceChildren(...KEYS.filter(({ views }) => (views ?? view) === view).map(line));
}

/** Returns how many stars are undecided. */
function drawProgress() {
  const tally = { undecided: 0, accepted: 0, changed: 0, rejected: 0 };
  for (const star of stars) tally[stateOf(star)]++;
  for (const part of $("#bar").children) part.style.width = `${(100 * tally[part.className]) / stars.length}%`;
  const parts = `${count(tally.accepted)} accepted, ${count(tally.changed)} corrected, ${count(tally.rejected)} rejected`;
  $("#progress").textContent = `${count(stars.length - tally.undecided)} of ${count(stars.length)} done: ${parts}`;
  return tally.undecided;
}

function drawEnding(undecided) {
  const [title, words, button] = $("#ending").children;
  title.textContent = !undecided ? "Every candidate has a verdict" : place.list.length ? "That was the last of this list" : "No star passes these filters";
  words.textContent = undecided ? `Still undecided: ${count(undecided)}.` : "Next, starsieve catalogue --labels makes the table for the paper.";
  button.textContent = undecided ? "Show the undecided" : "Look at them again";
  button.onclick = () => {
    for (const field of form) if (field !== form.order) field.value = "";
    form.state.value = undecided ? "undecided" : "";
    act(relist);
  };
}

// Starting

function listen() {
  addEventListener("keydown", onKey, true);
  // A click must leave the keys to the page, and not to the button.
  addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  const redraw = () => act(() => {
    gallery.forgetPage();
    return place.view === "star" && current() && single.drawStar(current(), null, true);
  });
  new ResizeObserver(redraw).observe($("main"));
  matchMedia("(prefers-color-scheme: dark)").onchange = redraw;

  form.onsubmit = (event) => event.preventDefault();
  form.oninput = (event) => {
    if (event.target.matches("select")) event.target.blur();
    act(relist);
  };
  form.kind.onfocus = () => offerKinds(stars);
  $("#to-gallery").onclick = () => act(() => open("gallery"));
  $("#to-star").onclick = () => act(() => open("star"));
  $("#period").onblur = ({ target: { value, defaultValue } }) => value !== defaultValue && act(() => typePeriod(value), true);
  $("#note").onblur = ({ target: { star, value } }) => act(() => saveNote(star, value), true);
  for (const box of document.querySelectorAll("dialog")) box.onclick = (event) => event.target === box && box.close();

  const onTile = (action) => (event) => {
    const star = event.target.closest(".tile")?.star;
    if (!star || (star === current() && !action)) return;
    act(() => {
      if (place.view !== "gallery" || !current() || !pageFrom(pageStart()).includes(star)) return;
      go(place.list.indexOf(star));
      action?.(star);
    });
  };
  $("#gallery").onpointermove = onTile();
  $("#gallery").onclick = onTile((star) => (star.isPicked = !star.isPicked));
  $("#gallery").ondblclick = onTile(() => open("star"));

  const poll = () => document.hidden || refresh().then((isNews) => isNews && act(() => {}), (fault) => say(fault.message, true));
  const polling = setInterval(poll, POLL);
  $("#finish").onclick = () => act(async () => {
    clearInterval(polling);
    await ask("finish", {}).catch(() => {});
    const words = `${$("#progress").textContent}. You may close this tab.`;
    document.body.replaceChildren(make("main", {}, make("div", { id: "ending" }, make("h1", {}, "Finished"), make("p", {}, words))));
    removeEventListener("keydown", onKey, true);
    await new Promise(() => {}); // nothing is left to draw or act on
  });
}

act(async () => {
  const [given] = await Promise.all([ask("candidates"), refresh()]);
  const columns = Object.entries(given.stars);
  stars = given.stars.id.map((_, at) => Object.fromEntries([["at", at], ...columns.map(([name, cells]) => [name, cells[at]])]));
  kinds.push(...given.kinds);
  for (const kind of stars.map(kindOf)) if (kind.label && !about(kind)) kinds.push({ ...kind, words: "a name of your own" });
  single.prepare({
    stars,
    diagrams: given.diagrams,
    refold: (...how) => act(() => refold(...how)),
    reclass: (kind) => act(() => reclass(kind)),
  });
  $("#file").textContent = `saved in ${given.file}`;
  form.known.hidden = form.order.querySelector("[value=new]").hidden = !given.stars.known_name;
  offerKinds(stars);
  relist();
  listen();
});
