// Classes and subtypes: their names, and the box in which one is chosen.

import { $, make } from "./dom.js";
import { kindOf, stateOf } from "./verdicts.js";

const BADGES = { picked: "picked out", accepted: "accepted", changed: "corrected", rejected: "rejected" };

export const kinds = [];

export const nameOf = ({ label, subtype }) => [label || "no class", subtype].filter(Boolean).join(" ");
export const about = ({ label, subtype }) => kinds.find((kind) => kind.label === label && kind.subtype === subtype);
export const fromMaximum = (star) => Boolean(about({ ...kindOf(star), subtype: "" })?.pulsates);

export function badge(star) {
  const state = star.isPicked ? "picked" : stateOf(star);
  return BADGES[state] && make("span", { className: `badge ${state}` }, BADGES[state]);
}

/** Open the box. `then` gets the label and subtype, unless the box is dismissed. */
export function chooseKind(then) {
  const [box, input, list] = [$("#chooser"), $("#chooser input"), $("#chooser div")];
  let [offered, at] = [[], 0];
  const choose = ({ label, subtype, words }) => {
    if (!about({ label, subtype })) kinds.push({ label, subtype, words });
    box.close();
    then({ label, subtype });
  };
  const draw = () => {
    const button = (kind, place) => {
      const properties = { className: place === at ? "on" : "", onclick: () => choose(kind) };
      return make("button", properties, make("b", {}, nameOf(kind)), make("small", {}, ` ${kind.words}`));
    };
    list.replaceChildren(...offered.map(button));
  };
  input.oninput = () => {
    [offered, at] = [matching(input.value.trim()), 0];
    draw();
  };
  input.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) at = (at + step + offered.length) % offered.length;
    else if (event.key === "Enter") choose(offered[at]);
    else return;
    event.preventDefault();
    draw();
  };
  input.value = "";
  input.oninput();
  box.showModal();
}

/** The kinds that the text may mean, the closest first, and last the text as a new class. */
function matching(text) {
  const wanted = text.toLowerCase();
  const distance = (kind) => {
    const [own, whole] = [(kind.subtype || kind.label).toLowerCase(), nameOf(kind).toLowerCase()];
    const isInWords = ` ${kind.words}`.toLowerCase().includes(` ${wanted}`);
    return [[own, whole].includes(wanted), own.startsWith(wanted), whole.startsWith(wanted), isInWords].indexOf(true);
  };
  const found = kinds.filter((kind) => distance(kind) >= 0).sort((one, other) => distance(one) - distance(other));
  if (!text || (found.length && !distance(found[0]))) return found;
  const [, first, rest] = text.match(/(\S+)\s*(.*)/);
  const owner = rest && kinds.find((kind) => kind.label.toLowerCase() === first.toLowerCase());
  const added = owner ? { label: owner.label, subtype: rest } : { label: text, subtype: "" };
  return [...found, { ...added, words: "a name of your own" }];
}
