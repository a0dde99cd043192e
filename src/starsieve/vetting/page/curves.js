// A star's points as scenes for a plot: against time, and against phase.

import { around, tone } from "./plot.js";

const COLOURS = {
  u: "#7a55c7", b: "#4a7fe8", bp: "#4a7fe8", c: "#3fa7d6", g: "#1f9e7a", v: "#7fa82e",
  o: "#e0762f", r: "#d6334c", rp: "#d6334c", i: "#c99700", z: "#9a6a4c",
};
const SPARE = ["#4a7fe8", "#e0762f", "#1f9e7a", "#c2408f", "#c99700", "#3fa7d6", "#7a55c7", "#9a6a4c"];
const MOST_WILD = 2; // more points than that on one side may be a narrow eclipse
const NOISY = 2.5; // times the main band's errors: such a band sets neither the scale nor phase zero
const STRAY = 0.005; // the share of a fold's points that may lie far above it
const PHASES = [-0.5, 1.5];

/** Give each band a colour: its filter's own, unless another band has taken it. */
export function coloured(bands) {
  const own = bands.map((band) => bands.length > 1 && COLOURS[band.name.toLowerCase()]);
  const spare = SPARE.filter((colour) => !own.includes(colour));
  let used = 0;
  const colour = (at) => (own[at] && own.indexOf(own[at]) === at ? own[at] : spare[used++ % spare.length]);
  return bands.map((band, at) => ({ ...band, colour: colour(at), shift: 0 }));
}

/** The bands, moved to the main one's median. */
export function aligned(bands) {
  return bands.map((band) => {
    const shift = bands[0].median - band.median;
    return { ...band, shift, mag: band.mag.map((mag) => mag + shift) };
  });
}

export function inTime(bands, isSmall = false) {
  if (!bands.length) return { blank: "no points" };
  const start = Math.floor(Math.min(...bands.map((band) => band.time[0])));
  const shifted = noisiestFirst(bands).map((band) => ({ ...band, time: band.time.map((time) => time - start) }));
  return {
    x: around(shifted.flatMap((band) => band.time), 0.015),
    y: magnitudeLimits(bands),
    xLabel: `Days since ${start}`,
    yLabel: "Magnitude",
    paint(plot) {
      const style = dots(bands, isSmall, 1);
      for (const band of shifted) plot.points(band.time, band.mag, band.colour, { ...style, errors: band.error });
    },
  };
}

/** Two cycles, from the greatest light or else the least. The scene's `fit` may be set later. */
export function inPhase(bands, period, fromMaximum, isSmall = false) {
  if (!bands.length) return { blank: "no points" };
  const isAligned = bands.some((band) => band.shift);
  const precise = bands.filter((band) => band.noise <= NOISY * bands[0].noise);
  const epoch = extreme(precise, period, fromMaximum ? -1 : 1);
  const twice = (values) => values?.concat(values);
  const cycles = noisiestFirst(bands).map((band) => {
    const phases = band.time.map((time) => fraction((time - epoch) / period - PHASES[0]) + PHASES[0]);
    return { ...band, phase: phases.concat(phases.map((phase) => phase + 1)), mag: twice(band.mag), error: twice(band.error) };
  });
  return {
    x: PHASES,
    y: magnitudeLimits(isAligned ? precise : bands, STRAY),
    xLabel: "Phase",
    yLabel: isAligned ? "Magnitude, bands aligned" : "Magnitude",
    paint(plot) {
      const style = dots(bands, isSmall, 2);
      for (const band of cycles) plot.points(band.phase, band.mag, band.colour, { ...style, errors: band.error });
      if (!this.fit) return;
      const first = fraction((this.fit.epoch - epoch) / period) - 2;
      for (const band of isAligned ? bands.slice(0, 1) : bands) {
        const cycle = this.fit.bands[band.place]?.map((mag) => mag + band.shift) ?? [];
        const mags = twice(twice(cycle));
        plot.line(mags.map((_, at) => first + at / cycle.length), mags, tone("ink"), { alpha: 0.6 });
      }
    },
  };
}

const noisiestFirst = (bands) => bands.toSorted((one, other) => other.noise - one.noise);
const fraction = (cycles) => cycles - Math.floor(cycles);

/** The more points there are, the smaller and paler. */
function dots(bands, isSmall, copies) {
  const n = copies * bands.reduce((sum, band) => sum + band.time.length, 0);
  const radius = Math.min(Math.max((isSmall ? 4.6 : 7.5) / n ** 0.2, isSmall ? 0.8 : 0.9), isSmall ? 2 : 2.6);
  return { radius, alpha: n > 20000 ? 0.35 : 0.8 };
}

/** The time of the faintest (`sign` 1) or brightest (-1) stretch of the fold. */
function extreme(bands, period, sign) {
  const points = bands.flatMap((band) => band.time.map((time, at) => [fraction(time / period), sign * (band.mag[at] - band.median)]));
  points.sort((one, other) => one[0] - other[0]);
  const n = points.length;
  const height = (at) => points[(at + n) % n][1];
  // The median of three neighbours ignores a lone wild point.
  const heights = points.map((_, at) => {
    const [a, b, c] = [height(at - 1), height(at), height(at + 1)];
    return Math.max(Math.min(a, b), Math.min(Math.max(a, b), c));
  });
  const reach = Math.ceil(n / 60);
  let [sum, most, best] = [0, -Infinity, 0];
  for (let at = 0; at < n + 2 * reach; at++) {
    sum += heights[at % n] - (at > 2 * reach ? heights[(at - 2 * reach - 1) % n] : 0);
    if (at >= 2 * reach && sum > most) [most, best] = [sum, (at - reach) % n];
  }
  return points[best][0] * period;
}

/** The faint and the bright end of an axis. A wild point must not flatten the others. */
function magnitudeLimits(bands, stray = 0) {
  const mags = Float64Array.from(bands.flatMap((band) => band.mag)).sort();
  const wild = Math.min(MOST_WILD, Math.floor(mags.length / 10));
  const [low, high] = [mags[wild], mags.at(-1 - wild)];
  const reach = 1.5 * (high - low) || Infinity;
  const strays = Math.floor(stray * mags.length);
  const brightest = strays > wild ? mags[strays] - 0.2 * (high - mags[strays]) : low - reach;
  return around(mags.filter((mag) => mag >= brightest && mag <= high + reach), 0.06).reverse();
}
