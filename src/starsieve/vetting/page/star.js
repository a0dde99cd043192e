// One star in full. Its points are drawn at once; the fit, periodogram and reasons as they arrive.

import { aligned, coloured, inPhase, inTime } from "./curves.js";
import { $, count, days, make, say } from "./dom.js";
import { isKnown } from "./filters.js";
import { about, badge, fromMaximum, nameOf } from "./kinds.js";
import { Plot, around, tone } from "./plot.js";
import { recall, runErrands } from "./server.js";
import { kindOf, periodOf, verdictOf } from "./verdicts.js";

const SNAP = 7; // pixels from a click to the peak that it means

const plots = {
  folded: new Plot($("#folded canvas")),
  raw: new Plot($("#raw canvas")),
  colours: new Plot($("#colours canvas")),
  spectrum: new Plot($("#spectrum canvas"), { onClick: foldOnPeak }),
};
export const view = { isAligned: true, hasFit: true };
let shown = {}; // the star, and what has arrived of it
let page; // the candidates, their diagrams, and what the buttons do

export function prepare(given) {
  page = given;
  $("#colours").hidden = !page.diagrams.length;
}

export const fetchCurve = (star) => recall(`stars/${star.at}/curve`);
export const fetchDetails = (star) => recall(`stars/${star.at}/details`);
const fetchFit = (star) => recall(`stars/${star.at}/fit?period=${encodeURIComponent(periodOf(star))}`);

export async function drawStar(star, next, everything = false) {
  if (star !== shown.star) {
    shown = { star, bands: coloured(await fetchCurve(star)), hidden: new Set() };
    everything = true;
    $("#card").scrollTop = 0;
  }
  drawWords();
  if (everything) {
    drawBands();
    drawColours();
  }
  if (everything || shown.period !== periodOf(star)) drawFold();
  drawDetails();
  runErrands([addFit, addDetails, ...(next ? [() => fetchDetails(next)] : [])]);
}

async function addFit() {
  const { scene } = plots.folded;
  if (!shown.period || !view.hasFit || scene.fit) return;
  scene.fit = await fetchFit(shown.star);
  plots.folded.draw();
}

async function addDetails() {
  const mine = shown;
  if (mine.details) return;
  mine.details = await fetchDetails(mine.star).catch((fault) => say(fault.message, true));
  if (mine === shown) drawDetails();
}

/** The other classes on offer, the likeliest first. */
export async function choicesOf(star) {
  return others(star, await fetchDetails(star));
}

/** The periods on offer, each with a word on what it is. */
export function periodsOf(star, details) {
  const offered = [[star.period, "found"], [star.transit_period, "transit"], [star.known_period, "known"]];
  offered.push(...(details?.rivals ?? []));
  const isFirst = ([period], at) => offered.findIndex(([other]) => Math.abs(other / period - 1) < 1e-6) === at;
  return offered.filter((pair, at) => pair[0] && isFirst(pair, at));
}

function others(star, details) {
  return details.choices.filter((kind) => nameOf(kind) !== nameOf(kindOf(star))).slice(0, 3);
}

function drawWords() {
  const { star } = shown;
  const kind = kindOf(star);
  const words = [kind.subtype && about({ ...kind, subtype: "" })?.words, about(kind)?.words].filter(Boolean).join(", ");
  const model = star.class
    ? `The model gives ${star.class} ${star.probability.toFixed(2)}` + (star.novelty === null ? "" : `, with novelty ${star.novelty.toFixed(2)}`)
    : `The model says: ${star.status}`;
  $("#name").replaceChildren(star.id, " ", badge(star) || "");
  $("#answer").replaceChildren(make("b", {}, nameOf(kind)), ` ${words}`, make("br"), make("small", {}, model));
  const known = [star.known_name, star.known_type, star.known_period && `${days(star.known_period)} d`];
  known.push(star.known_separation != null && `${star.known_separation.toFixed(1)}″ away`);
  const isNew = star.is_new ? "New: no catalogue that was matched has it" : "";
  $("#known").textContent = isKnown(star) ? `Known: ${known.filter(Boolean).join(" · ")}` : isNew;
  $("#cautions").textContent = star.cautions ? `Caution: ${star.cautions}` : "";
  if (document.activeElement !== $("#note")) Object.assign($("#note"), { value: verdictOf(star).note, star });
}

function drawBands() {
  const { bands, hidden } = shown;
  const button = (band) => {
    const dot = make("i");
    dot.style.background = band.colour;
    const onclick = () => {
      if (!hidden.delete(band)) hidden.add(band);
      drawStar(shown.star, null, true);
    };
    const properties = { className: hidden.has(band) ? "off" : "", title: "Hide or show this band", onclick };
    return make("button", properties, dot, `${band.name} ${count(band.n_points)}${bands.length > 1 ? "" : " points"}`);
  };
  $("#bands").replaceChildren(...bands.map(button));
  plots.raw.show(inTime(bands.filter((band) => !hidden.has(band))));
}

function drawFold() {
  const { star, hidden } = shown;
  const period = (shown.period = periodOf(star));
  const visible = shown.bands.filter((band) => !hidden.has(band));
  const bands = view.isAligned ? aligned(visible) : visible;
  const scene = period ? inPhase(bands, period, fromMaximum(star)) : inTime(bands);
  $("#period").value = $("#period").defaultValue = period ? days(period, 9) : "";
  plots.folded.show(scene);
}

function drawDetails() {
  const { star, details, period } = shown;
  const rival = ([value, words]) => {
    const properties = { className: value === period ? "on" : "", onclick: () => page.refold(value) };
    return make("button", properties, `${days(value, 5)} ${words}`);
  };
  $("#rivals").replaceChildren(...periodsOf(star, details).map(rival));
  const choice = (kind, at) =>
    make("button", { onclick: () => page.reclass(kind) }, make("kbd", {}, `${at + 1}`), nameOf(kind), make("small", {}, ` ${kind.probability.toFixed(2)}`));
  $("#choices").replaceChildren(...(details ? others(star, details) : []).map(choice));
  $("#reasons").replaceChildren(...(details?.reasons ?? []).map((reason) => make("li", {}, reason)));
  $("#facts").replaceChildren(...(details?.lines ?? []).flatMap(([label, text]) => [make("dt", {}, label), make("dd", {}, text)]));
  plots.spectrum.show(spectrum(), plots.spectrum.scene?.details === details);
}

function spectrum() {
  const { details, period } = shown;
  if (!details?.periods.length) return { blank: details ? "no periodogram" : "…" };
  const [logs, top] = [details.periods.map(Math.log10), 1.06 * Math.max(...details.powers)];
  return {
    details,
    x: around(logs, 0.01),
    y: [0, top || 1],
    isLog: true,
    xLabel: "Period (d)",
    yLabel: "Power",
    paint(plot) {
      const mark = (value, style) => plot.line([value, value].map(Math.log10), [0, top], tone("picked"), style);
      if (period) mark(period, { width: 5, alpha: 0.45 });
      for (const [value] of details.rivals) mark(value, { dash: [2, 3] });
      plot.pen.fillStyle = tone("muted");
      logs.forEach((log, at) => {
        const y = plot.py(details.powers[at]);
        plot.pen.fillRect(plot.px(log) - 0.5, y, 1, plot.box.bottom - y);
      });
    },
  };
}

function foldOnPeak(beside) {
  const { periods, powers } = shown.details;
  const near = [...periods.keys()].filter((at) => periods[at] > 10 ** beside(-SNAP) && periods[at] < 10 ** beside(SNAP));
  const peak = near.sort((one, other) => powers[other] - powers[one])[0];
  page.refold(periods[peak] ?? 10 ** beside(0), true);
}

/** The star among the other candidates, in the first diagram that has it. */
function drawColours() {
  const { star } = shown;
  const diagram = page.diagrams.find(({ x }) => x[star.at] !== null);
  $("#colours small").textContent = diagram && star.class ? `• ${star.class}` : "";
  if (!diagram) return plots.colours.show({ blank: "no colour" });
  const { x, y } = diagram;
  const sequences = Object.values(diagram.sequences);
  const placed = page.stars.filter(({ at }) => x[at] !== null);
  const alike = placed.filter((other) => other.class === star.class);
  const [xs, ys] = [x, y].map((values) => (stars) => stars.map(({ at }) => values[at]));
  plots.colours.show({
    x: around([...xs(placed), ...sequences.flatMap(([colours]) => colours)], 0.06),
    y: around([...ys(placed), ...sequences.flatMap(([, mags]) => mags)], 0.06).reverse(),
    xLabel: diagram.xLabel,
    yLabel: diagram.yLabel,
    paint(plot) {
      const some = (stars) => stars.filter((_, at) => at % Math.ceil(stars.length / 2000) === 0);
      for (const [colours, mags] of sequences) plot.line(colours, mags, tone("muted"), { width: 8, alpha: 0.15 });
      plot.points(xs(some(placed)), ys(some(placed)), tone("muted"), { radius: 1.3, alpha: 0.35 });
      plot.points(xs(some(alike)), ys(some(alike)), tone("accent"), { radius: 1.4, alpha: 0.7 });
      plot.points(xs([star]), ys([star]), tone("paper"), { radius: 6.5, alpha: 1 });
      plot.points(xs([star]), ys([star]), tone("rejected"), { radius: 4.5, alpha: 1 });
    },
  });
}
