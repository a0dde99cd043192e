// Requests to the program that serves the page.

const REMEMBERED = 400;
const answers = new Map();

let errands = [];
let isRunning = false;

/**
 * Run slow requests one at a time, in place of those that still wait: the stars that were
 * passed by must not hold up a verdict.
 */
export async function runErrands(wanted) {
  errands = wanted;
  if (isRunning) return;
  for (isRunning = true; errands.length; ) await errands.shift()().catch(() => {});
  isRunning = false;
}

export async function ask(address, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(address, body && { ...post, body: JSON.stringify(body) }).catch(() => null);
  if (!response || response.status === 403) {
    throw new Error("The review has stopped. Start it again, and open the new address.");
  }
  const answer = await response.json().catch(() => ({ error: "The program failed: see its terminal." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), { answer });
  return answer;
}

/** `ask`, once an address. The answers that were used longest ago are forgotten. */
export function recall(address) {
  const answer = answers.get(address) ?? ask(address);
  answers.delete(address);
  answers.set(address, answer);
  answer.catch(() => answers.delete(address));
  if (answers.size > REMEMBERED) answers.delete(answers.keys().next().value);
  return answer;
}
