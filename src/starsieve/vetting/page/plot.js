// Axes on a canvas, with zoom.

const LEAST_DRAG = 6; // pixels; less is a click
const ROUND_UP_TO = 1500; // points; more are squares, which are quicker

export const tone = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

export class Plot {
  /** Without `axes` it is a bare thumbnail. `onClick` gets a function from pixels beside the click to x. */
  constructor(canvas, { axes = true, onClick } = {}) {
    Object.assign(this, { canvas, axes, onClick, pen: canvas.getContext("2d"), zoom: {} });
    if (axes) this.#listen();
  }

  /** `scene` has the limits x and y (left to right, bottom to top), labels, and a function to paint. */
  show(scene, keepZoom = false) {
    this.scene = scene;
    if (!keepZoom) this.zoom = {};
    this.draw();
  }

  draw() {
    const { canvas, pen, scene } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!scene || !width) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center", fillStyle: tone("muted") });
    if (scene.blank) return pen.fillText(scene.blank, width / 2, height / 2);
    const [left, top, right, bottom] = this.axes ? [56, 6, width - 10, height - 33] : [4, 1, width - 4, height - 1];
    this.box = { left, top, right, bottom };
    [this.x, this.y] = [this.zoom.x ?? scene.x, this.zoom.y ?? scene.y];
    this.px = scale(this.x, [left, right]);
    this.py = scale(this.y, [bottom, top]);
    if (this.axes) this.#drawAxes();
    pen.beginPath();
    pen.rect(left, top, right - left, bottom - top);
    pen.clip();
    scene.paint(this);
  }

  points(xs, ys, colour, { errors, radius = 2, alpha = 0.8 } = {}) {
    const { pen, px, py, box } = this;
    const shown = [];
    for (let at = 0; at < xs.length; at++) {
      const x = px(xs[at]);
      if (x >= box.left && x <= box.right) shown.push(at);
    }
    const isFew = shown.length <= ROUND_UP_TO;
    Object.assign(pen, { fillStyle: colour, globalAlpha: 0.2 });
    for (const at of errors && isFew ? shown : []) {
      const [from, to] = [py(ys[at] - errors[at]), py(ys[at] + errors[at])];
      pen.fillRect(px(xs[at]) - 0.5, from, 1, to - from);
    }
    pen.globalAlpha = alpha;
    for (const at of shown) {
      if (isFew && radius > 1.4) {
        pen.beginPath();
        pen.arc(px(xs[at]), py(ys[at]), radius, 0, 2 * Math.PI);
        pen.fill();
      } else pen.fillRect(px(xs[at]) - 0.85 * radius, py(ys[at]) - 0.85 * radius, 1.7 * radius, 1.7 * radius);
    }
    pen.globalAlpha = 1;
  }

  line(xs, ys, colour, { width = 1, alpha = 1, dash = [] } = {}) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: width, globalAlpha: alpha, lineJoin: "round" });
    pen.setLineDash(dash);
    pen.beginPath();
    xs.forEach((x, at) => pen.lineTo(this.px(x), this.py(ys[at])));
    pen.stroke();
    pen.globalAlpha = 1;
  }

  #drawAxes() {
    const { pen, scene, box: { left, top, right, bottom } } = this;
    const [rule, muted] = [tone("rule"), tone("muted")];
    const mark = (text, x, y, ...grid) => {
      Object.assign(pen, { fillStyle: rule, globalAlpha: 0.6 }).fillRect(...grid);
      Object.assign(pen, { fillStyle: muted, globalAlpha: 1 }).fillText(text, x, y);
    };
    for (const [value, text] of (scene.isLog ? logTicks : ticks)(this.x, (right - left) / 70)) {
      mark(text, this.px(value), bottom + 13, Math.round(this.px(value)), top, 1, bottom - top);
    }
    pen.fillText(scene.xLabel, (left + right) / 2, bottom + 27);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.fillText(scene.yLabel, -(top + bottom) / 2, 13);
    pen.restore();
    pen.textAlign = "right";
    for (const [value, text] of ticks(this.y, (bottom - top) / 36)) {
      mark(text, left - 4, this.py(value) + 4, left, Math.round(this.py(value)), right - left, 1);
    }
  }

  #listen() {
    const { canvas } = this;
    const toX = (pixel) => scale([this.box.left, this.box.right], this.x)(pixel);
    const toY = (pixel) => scale([this.box.bottom, this.box.top], this.y)(pixel);
    let start = null;
    const dragged = (event) => {
      const [xs, ys] = [[start.offsetX, event.offsetX], [start.offsetY, event.offsetY]];
      const far = ([from, to]) => (Math.abs(to - from) > LEAST_DRAG ? [Math.min(from, to), Math.max(from, to)] : null);
      return [far(xs), far(ys)];
    };
    canvas.onpointerdown = (event) => {
      start = event.button || !this.scene?.paint ? null : { offsetX: event.offsetX, offsetY: event.offsetY };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      const [xs, ys] = start ? dragged(event) : [];
      if (!xs && !ys) return;
      this.draw();
      const [[left, right], [top, bottom]] = [xs ?? [0, canvas.width], ys ?? [0, canvas.height]];
      Object.assign(this.pen, { fillStyle: tone("accent"), globalAlpha: 0.15 });
      this.pen.fillRect(left, top, right - left, bottom - top);
    };
    canvas.onpointerup = (event) => {
      if (!start) return;
      const [xs, ys] = dragged(event);
      start = null;
      if (!xs && !ys) return this.onClick?.((pixels) => toX(event.offsetX + pixels));
      this.zoom = { x: xs?.map(toX) ?? this.x, y: ys?.map(toY).reverse() ?? this.y };
      this.draw();
    };
    canvas.ondblclick = () => this.show(this.scene);
    canvas.addEventListener("wheel", (event) => {
      if (!this.scene?.paint) return;
      event.preventDefault();
      const [centre, factor, [first, last]] = [toX(event.offsetX), Math.exp(event.deltaY / 400), this.scene.x];
      const [from, to] = this.x.map((limit) => centre + (limit - centre) * factor);
      if (to - from > 1e-6 * (last - first)) this.zoom.x = [Math.max(from, first), Math.min(to, last)];
      this.draw();
    }, { passive: false });
  }
}

/** Limits that hold all the values, with a margin. */
export function around(values, margin = 0.03) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) [low, high] = [Math.min(low, value), Math.max(high, value)];
  const room = margin * (high - low) || 0.1;
  return [low - room, high + room];
}

function scale([from, to], [start, end]) {
  const slope = (end - start) / (to - from);
  return (value) => start + (value - from) * slope;
}

function ticks(limits, most) {
  const [low, high] = [Math.min(...limits), Math.max(...limits)];
  const least = (high - low) / Math.max(most, 2);
  const step = [1, 2, 5, 10].map((size) => size * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  const [first, decimals] = [Math.ceil(low / step), Math.min(Math.max(0, -Math.floor(Math.log10(step))), 12)];
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, at) => (first + at) * step);
  return values.map((value) => [value, value.toFixed(decimals).replace("-", "−")]);
}

function logTicks([low, high], most) {
  if (high - low < 1) return ticks([10 ** low, 10 ** high], most).map(([value, text]) => [Math.log10(value), text]);
  const values = [];
  for (let power = Math.floor(low); power <= high; power++) {
    for (const size of high - low > 2.5 ? [1] : [1, 2, 5]) values.push(Number(`${size}e${power}`));
  }
  return values.map((value) => [Math.log10(value), String(value)]).filter(([at]) => at >= low && at <= high);
}
