// Building the page. Strings only ever become text nodes, so ids and notes stay text.

export const $ = (selector) => document.querySelector(selector);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const count = (number) => number.toLocaleString("en");
export const days = (period, digits = 7) => String(Number(period.toPrecision(digits)));

/** A typed number, with a decimal point or comma; NaN for anything else. */
export const typed = (text) => (text.trim() ? Number(text.replace(",", ".")) : NaN);

let fading;

/** Show a message for a moment. A fault stays until the next message. */
export function say(text, isFault = false) {
  Object.assign($("#message"), { textContent: text, hidden: !text, className: isFault ? "fault" : "" });
  clearTimeout(fading);
  if (text && !isFault) fading = setTimeout(() => say(""), 1800);
}
