// Drawing. Text enters the page only as text nodes, never as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const label = (x, y, anchor, words, more = {}) =>
  svg("text", { x, y, "text-anchor": anchor, "dominant-baseline": "central", ...more }, words);

/** A large job's neighbouring ranks share a row, so that rows stay visible. */
class Bins {
  constructor(size) {
    this.size = size;
    this.width = Math.ceil(size / 128);
    this.count = Math.ceil(size / this.width);
  }

  of(rank) {
    return Math.floor(rank / this.width);
  }

  name(bin) {
    const [first, last] = [bin * this.width, Math.min(this.size, (bin + 1) * this.width) - 1];
    return first < last ? `ranks ${first}-${last}` : `rank ${first}`;
  }

  /** At most `room` bins to label, at a stride that is a power of two. */
  ticks(room) {
    const stride = 2 ** Math.max(0, Math.ceil(Math.log2(this.count / room)));
    return Array.from({ length: Math.ceil(this.count / stride) }, (_, index) => index * stride);
  }
}

const MAP = { left: 44, top: 36, side: 288 };
const shade = (level) => `hsl(212 72% ${90 - 66 * level}%)`;

function axes(bins, cell) {
  const { left, top, side } = MAP;
  const middle = (bin) => (bin + 0.5) * cell;
  return [
    label(left + side / 2, 9, "middle", "target"),
    label(0, 0, "middle", "origin", { transform: `translate(7 ${top + side / 2}) rotate(-90)` }),
    ...bins.ticks(8).flatMap((bin) => [
      label(left + middle(bin), top - 10, "middle", bin * bins.width),
      label(left - 5, top + middle(bin), "end", bin * bins.width),
    ]),
  ];
}

function colorKey(low, high, note) {
  const [steps, y] = [24, MAP.top + MAP.side + 8];
  const width = MAP.side / steps;
  const swatch = (_, step) =>
    svg("rect", { x: MAP.left + step * width, y, width, height: 8, fill: shade(step / (steps - 1)) });
  return [
    ...Array.from({ length: steps }, swatch),
    label(MAP.left, y + 18, "start", low),
    label(MAP.left + MAP.side / 2, y + 18, "middle", note),
    label(MAP.left + MAP.side, y + 18, "end", high),
  ];
}

/** `measure` has a title, the field of a flow to show, and a brief and a full way to spell it. */
function heatMap(size, flows, { title, field, brief, full }) {
  const bins = new Bins(size);
  const cell = MAP.side / bins.count;
  const totals = new Map();
  for (const flow of flows) {
    const place = bins.of(flow.origin) * bins.count + bins.of(flow.target);
    totals.set(place, (totals.get(place) ?? 0) + flow[field]);
  }
  const high = largest([...totals.values()], (value) => value);
  const low = [...totals.values()].reduce((a, b) => (b > 0 ? Math.min(a, b) : a), high);
  const isLogarithmic = high > 100 * low;
  const levelOf = (value) => value === 0 ? 0
    : isLogarithmic ? Math.log(value / low) / Math.log(high / low) : value / high;

  const gap = bins.count <= 16 ? 1 : 0;
  const cells = [...totals].flatMap(([place, value]) => {
    const [row, column] = [Math.floor(place / bins.count), place % bins.count];
    const [x, y, level] = [MAP.left + column * cell, MAP.top + row * cell, levelOf(value)];
    const box = svg("rect", { x, y, width: cell - gap, height: cell - gap, fill: shade(level) },
      svg("title", {}, `${bins.name(row)} to ${bins.name(column)}: ${full(value)}`));
    if (bins.count > 5) return [box];
    const contrast = { class: level > 0.55 ? "on-dark" : "on-light" };
    return [box, label(x + cell / 2, y + cell / 2, "middle", brief(value), contrast)];
  });
  const { left: x, top: y, side } = MAP;
  return html("figure", {}, html("figcaption", {}, title),
    svg("svg", { viewBox: "0 0 345 360", role: "img", "aria-label": title,
                 "shape-rendering": "crispEdges" },
      svg("rect", { x, y, width: side, height: side, fill: "#f4f5f7" }),
      cells, axes(bins, cell),
      colorKey(brief(isLogarithmic ? low : 0), brief(high), isLogarithmic ? "logarithmic" : "")));
}
