// A page of small folded curves.

import { aligned, coloured, inPhase, inTime } from "./curves.js";
import { $, days, make } from "./dom.js";
import { isKnown } from "./filters.js";
import { badge, fromMaximum, nameOf } from "./kinds.js";
import { Plot } from "./plot.js";
import { recall } from "./server.js";
import { kindOf, periodOf, stateOf, verdictOf } from "./verdicts.js";

const MOST_ACROSS = 12;
const gallery = $("#gallery");
let tiles = [];
let size = 1;

/** The columns and rows that fit the window. */
export function grid() {
  const fit = (room, wanted) => Math.min(Math.max(Math.round(room / wanted), 1), MOST_ACROSS);
  const [columns, rows] = [fit($("main").clientWidth, 220 * size), fit($("main").clientHeight, 145 * size)];
  return { columns, rows, length: columns * rows };
}

export function resize(factor) {
  size = Math.min(Math.max(size * factor, 0.6), 2.5);
}

export const fetchPage = (stars) => recall(`thumbnails?stars=${stars.map((star) => star.at)}`);

export async function drawPage(stars) {
  const [curves, { columns, rows }] = [await fetchPage(stars), grid()];
  gallery.style.gridTemplate = `repeat(${rows}, minmax(0, 1fr)) / repeat(${columns}, minmax(0, 1fr))`;
  tiles = stars.map((star, at) => {
    const [top, canvas, bottom] = [make("div"), make("canvas"), make("div")];
    const element = make("figure", { star }, top, canvas, bottom);
    return { star, element, top, bottom, bands: aligned(coloured(curves[at])), plot: new Plot(canvas, { axes: false }) };
  });
  gallery.replaceChildren(...tiles.map((tile) => tile.element));
}

export const isDrawn = (stars) => stars.length === tiles.length && tiles.every((tile, at) => tile.star === stars[at]);

export function forgetPage() {
  tiles = [];
}

/** Bring the captions up to date, and fold anew where a period has changed. */
export function markPage(current) {
  for (const { star, element, top, bottom } of tiles) {
    const period = periodOf(star);
    element.className = `tile ${star.isPicked ? "picked" : stateOf(star)} ${star === current ? "current" : ""}`;
    element.title = [star.id, star.known_name, star.cautions, verdictOf(star).note].filter(Boolean).join("\n");
    const finding = star.transit_period ? "transit" : star.n_flares && "flares";
    const name = (!kindOf(star).label && finding) || nameOf(kindOf(star));
    const chance = kindOf(star).label === star.class && make("small", {}, ` ${star.probability.toFixed(2)}`);
    const caution = star.cautions && make("b", { className: "caution" }, " !");
    top.replaceChildren(
      make("span", {}, make("b", {}, name), chance, caution),
      make("span", {}, period ? `${days(period, 5)} d` : "no period"),
    );
    const extent = star.amplitude && `${star.amplitude.toPrecision(2)} mag`;
    const known = isKnown(star) && `known ${star.known_type ?? ""}`;
    bottom.replaceChildren(make("span", {}, star.id), badge(star) || make("span", {}, known || extent));
  }
  for (const tile of tiles.filter((tile) => tile.period !== periodOf(tile.star))) {
    tile.period = periodOf(tile.star);
    tile.plot.show(tile.period ? inPhase(tile.bands, tile.period, fromMaximum(tile.star), true) : inTime(tile.bands, true));
  }
}
