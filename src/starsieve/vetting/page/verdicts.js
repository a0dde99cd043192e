// The verdicts as the file has them. Nothing changes here until the file has changed.

import { ask } from "./server.js";

export const BLANK = { label: "", subtype: "", period: null, note: "" };
export const REJECTED = "CONST";

let saved = new Map();
let stamp = "";
let writes = 0;
const history = [];

export const verdictOf = (star) => saved.get(star.id) ?? BLANK;

export function stateOf(star) {
  const { label, subtype, period } = verdictOf(star);
  if (!label) return "undecided";
  if (label === REJECTED) return "rejected";
  const samePeriod = !period || Math.abs(period / star.period - 1) < 1e-6;
  const sameClass = label === star.class && (!subtype || subtype === star.subtype);
  return sameClass && samePeriod ? "accepted" : "changed";
}

/** The class and subtype that accepting would record. */
export function kindOf(star) {
  const { label, subtype } = verdictOf(star);
  return label && label !== REJECTED ? { label, subtype } : { label: star.class ?? "", subtype: star.subtype ?? "" };
}

/** The period on screen: one being tried, else the file's, else the search's. */
export const periodOf = (star) => (star.trial !== undefined ? star.trial : (verdictOf(star).period ?? star.period));

export const accepting = (star, kind = kindOf(star)) => ({ ...verdictOf(star), ...kind, period: periodOf(star) });
export const rejecting = (star) => ({ ...verdictOf(star), label: REJECTED, subtype: "" });

/** Save pairs of star and verdict as one step, which `undo` takes back to `place`. */
export async function record(pairs, place) {
  const before = pairs.map(([star]) => [star, verdictOf(star)]);
  await write(pairs.map(([star, verdict]) => ({ id: star.id, ...verdict, was: verdictOf(star) })));
  history.push({ before, after: pairs.map(([, verdict]) => verdict), place });
}

/** Take back the last step. Returns its stars and place, or nothing if there is none. */
export async function undo() {
  const step = history.pop();
  if (!step) return null;
  try {
    await write(step.before.map(([star, verdict], at) => ({ id: star.id, ...verdict, was: step.after[at] })));
  } catch (fault) {
    if (!fault.answer?.verdicts) history.push(step); // it can be tried again, unless it is outdated
    throw fault;
  }
  return { stars: step.before.map(([star]) => star), place: step.place };
}

/** Take in what another tab or an editor has written. Returns whether there was anything. */
export async function refresh() {
  const writesBefore = writes;
  const answer = await ask(`verdicts?stamp=${stamp}`);
  return writes === writesBefore && adopt(answer);
}

async function write(changes) {
  writes++;
  try {
    const answer = await ask("verdicts", { stamp, changes });
    for (const { id, was, ...verdict } of changes) saved.set(id, verdict);
    adopt(answer);
  } catch (fault) {
    if (fault.answer?.verdicts) adopt(fault.answer);
    fault.message = `Not saved. ${fault.message}`;
    throw fault;
  } finally {
    writes++;
  }
}

function adopt(answer) {
  stamp = answer.stamp;
  if (answer.verdicts) saved = new Map(answer.verdicts);
  return Boolean(answer.verdicts);
}
