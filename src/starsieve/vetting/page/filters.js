// Which stars are listed, and in what order.

import { $, count, make, typed } from "./dom.js";
import { kindOf, periodOf, stateOf, verdictOf } from "./verdicts.js";

export const form = $("#filters");

// Each gives a star's keys to sort on. A missing number goes last.
const ORDERS = {
  class: (star) => [kindOf(star).label || "~", kindOf(star).subtype, periodOf(star)],
  doubt: (star) => [star.probability],
  probability: (star) => [star.probability && -star.probability],
  period: (star) => [periodOf(star)],
  long: (star) => [periodOf(star) && -periodOf(star)],
  novelty: (star) => [star.novelty && -star.novelty],
  new: (star) => [Number(!star.is_new), ...ORDERS.class(star)],
  input: () => [],
};

export const isKnown = (star) => Boolean(star.known_name || star.known_type);

export function listed(stars) {
  const wanted = Object.fromEntries(new FormData(form));
  const text = wanted.text.trim().toLowerCase();
  const within = (name) => {
    const [from, to] = [typed(wanted[`${name}From`]), typed(wanted[`${name}To`] ?? "")];
    return (value) => (isNaN(from) && isNaN(to)) || (value !== null && !(value < from || value > to));
  };
  const [probability, period, novelty] = ["probability", "period", "novelty"].map(within);
  const words = (star) => [star.id, star.known_name, star.known_type, star.cautions, verdictOf(star).note];
  return stars
    .filter((star) => !wanted.state || stateOf(star) === wanted.state)
    .filter((star) => !wanted.kind || kindsOf(star).includes(wanted.kind))
    .filter((star) => !wanted.known || (wanted.known === "known" ? isKnown(star) : star.is_new))
    .filter((star) => probability(star.probability) && period(periodOf(star)) && novelty(star.novelty))
    .filter((star) => !text || words(star).join("\n").toLowerCase().includes(text))
    .map((star) => ({ star, keys: ORDERS[wanted.order](star).map((key) => key ?? Infinity) }))
    .sort((one, other) => {
      const at = one.keys.findIndex((key, at) => key !== other.keys[at]);
      return at < 0 ? 0 : one.keys[at] < other.keys[at] ? -1 : 1;
    })
    .map(({ star }) => star);
}

/** Fill the menu of classes and subtypes, with how many stars each has. */
export function offerKinds(stars) {
  const sizes = new Map(form.kind.value ? [[form.kind.value, 0]] : []);
  for (const kind of stars.flatMap(kindsOf)) sizes.set(kind, (sizes.get(kind) ?? 0) + 1);
  const options = [...sizes.keys()].sort().map((value) => {
    const name = value.replace(/.*\t/, "\u2003");
    return make("option", { value, selected: value === form.kind.value }, `${name} (${count(sizes.get(value))})`);
  });
  form.kind.replaceChildren(make("option", { value: "" }, "All classes"), ...options);
}

function kindsOf(star) {
  const { label, subtype } = kindOf(star);
  return subtype ? [label, `${label}\t${subtype}`] : [label || "no class"];
}
