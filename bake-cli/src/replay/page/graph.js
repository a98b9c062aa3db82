// Each machine's graph, with its state lit.

import { during, layerName, valueAt } from "./data.js";
import { byId, html, svg } from "./dom.js";
/** @import { Character, Graph } from "./data.js" */

/** @typedef {{ x: number, y: number, width: number }} Box Its middle, and its width. */
/** @typedef {{ element: Element, states: Element[], arrows: { from: number, to: number, orders: number[], element: Element }[] }} Drawing */

const BOX_HEIGHT = 26;
const [ACROSS, DOWN] = [52, 42];
const LONGEST_NAME = 20;

/** Each state's ways out, and then those of "any state". @param {Graph} graph */
function waysOut({ states, fromAny }) {
  const ways = states.map(({ transitions, endsIn }) => [...transitions, ...(endsIn === null ? [] : [{ to: endsIn, order: -1 }])]);
  return fromAny.length ? [...ways, fromAny] : ways;
}

/** Columns by the fewest transitions from the start. @param {Graph} graph @param {string[]} labels @returns {Box[]} */
function layOut(graph, labels) {
  const ways = waysOut(graph);
  /** @type {Map<number, number>} */
  const ranks = new Map();
  // The start comes first, then "any state", then whatever only the game's requests lead to.
  for (const root of [graph.start, ...(graph.fromAny.length ? [graph.states.length] : []), ...ways.keys()]) {
    if (ranks.has(root)) continue;
    ranks.set(root, root === graph.start || root === graph.states.length ? 0 : 1);
    const queue = [root];
    for (const state of queue) {
      for (const { to } of ways[state]) {
        if (ranks.has(to)) continue;
        ranks.set(to, (ranks.get(state) ?? 0) + 1);
        queue.push(to);
      }
    }
  }
  const columns = [...Map.groupBy(ranks.keys(), (state) => ranks.get(state) ?? 0)].sort((a, b) => a[0] - b[0]).map(([, states]) => states);
  const tallest = Math.max(...columns.map((states) => states.length));
  /** @type {Box[]} */
  const boxes = [];
  let left = 2;
  for (const states of columns) {
    const width = 18 + 7.4 * Math.max(4, ...states.map((state) => labels[state].length));
    states.forEach((state, row) => (boxes[state] = { x: left + width / 2, y: 4 + ((row + 0.5) * tallest * DOWN) / states.length, width }));
    left += width + ACROSS;
  }
  return boxes;
}

/** A curve with a head. Those that go back pass below those that go on. @param {Box} from @param {Box} to */
function arrow(from, to) {
  const way = Math.sign(to.x - from.x);
  const shift = way ? -4 * way : 5;
  const [leaves, enters] = way ? [way, -way] : [1, 1];
  const [x0, y0] = [from.x + (leaves * from.width) / 2, from.y + shift];
  const [x1, y1] = [to.x + (enters * to.width) / 2, to.y + (way ? shift : -shift)];
  const bend = way ? ACROSS * 0.55 : 30;
  // One that skips a column goes round it.
  const lift = Math.abs(x1 - x0) > 1.5 * ACROSS && Math.abs(y1 - y0) < DOWN ? -way * DOWN * 0.6 : 0;
  const neck = x1 + 7 * enters;
  return [
    svg("path", { d: `M${x0} ${y0} C${x0 + leaves * bend} ${y0 + lift} ${x1 + enters * bend} ${y1 + lift} ${neck} ${y1}` }),
    svg("polygon", { points: `${x1},${y1} ${neck},${y1 - 3.5} ${neck},${y1 + 3.5}` }),
  ];
}

/** @param {Graph} graph @param {(state: number) => void} choose @returns {Drawing} */
function drawGraph(graph, choose) {
  const ways = waysOut(graph);
  const names = ways.map((_, state) => graph.states[state]?.name ?? "any state");
  const labels = names.map((name) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name));
  const boxes = layOut(graph, labels);
  const arrows = ways.flatMap((own, from) =>
    [...Map.groupBy(own, ({ to }) => to)].map(([to, same]) => {
      const orders = same.map(({ order }) => order);
      const classes = orders.every((order) => order < 0) ? "arrow ends" : "arrow";
      return { from, to, orders, element: svg("g", { class: classes }, ...arrow(boxes[from], boxes[to])) };
    }),
  );
  const states = boxes.map(({ x, y, width }, state) => {
    const own = graph.states[state];
    const about = own ? `${own.name} plays ${own.clips.join(", ") || "nothing"}, at priority ${own.priority}. Click for its next entry.` : "";
    const box = svg("rect", { x: x - width / 2, y: y - BOX_HEIGHT / 2, width, height: BOX_HEIGHT, rx: 6 });
    const element = svg("g", { class: own ? "state" : "state any" }, svg("title", {}, about), box, svg("text", { x, y }, labels[state]));
    element.addEventListener("click", () => choose(state));
    return element;
  });
  const width = boxes.reduce((most, box) => Math.max(most, box.x + box.width / 2), 0) + 28;
  const height = boxes.reduce((most, box) => Math.max(most, box.y), 0) + DOWN * 0.7;
  const element = svg("svg", { viewBox: `0 0 ${width} ${height}`, width });
  for (const part of [...arrows.map((own) => own.element), ...states]) element.append(part);
  // It shrinks a little to fit, and then scrolls.
  Object.assign(element.style, { maxWidth: "100%", minWidth: `${0.7 * width}px` });
  return { element, states, arrows };
}

export class Graphs {
  /** For each machine, the graph that it last showed. A reload gives it another. @type {{ graph: number, state: number, drawing: Drawing }[]} */
  shown = [];
  step = 0;

  /** @param {Character} character @param {(step: number) => void} seek */
  constructor(character, seek) {
    this.character = character;
    this.seek = seek;
    this.frames = character.machines.map(() => html("div", ""));
    const parts = this.frames.flatMap((frame, layer) => [html("h2", "", layer ? `Graph of ${layerName(character, layer)}` : "Graph"), frame]);
    byId("graphs", HTMLElement).replaceChildren(...parts);
  }

  /** @param {number} step */
  show(step) {
    const { machines, graphs, notes } = this.character;
    this.step = step;
    machines.forEach(({ standing }, layer) => {
      const now = valueAt(standing, step);
      this.frames[layer].hidden = !now;
      if (!now) return;
      const [graph, state] = now;
      if (this.shown[layer]?.graph !== graph) {
        const drawing = drawGraph(graphs[graph], (chosen) => this.seekEntry(layer, graphs[graph].states[chosen]?.name));
        this.shown[layer] = { graph, state: -1, drawing };
        this.frames[layer].replaceChildren(drawing.element);
      }
      const shown = this.shown[layer];
      const { states, arrows } = shown.drawing;
      if (shown.state !== state) {
        states[shown.state]?.removeAttribute("aria-current");
        states[state].setAttribute("aria-current", "true");
        if (layer === 0 && shown.state >= 0 && innerWidth > 960) states[state].scrollIntoView({ block: "nearest", inline: "nearest" });
        shown.state = state;
      }
      const changes = during(notes, step).filter((note) => note.graph === graph && note.cause !== "refused");
      for (const { from, to, orders, element } of arrows) {
        const isAny = from === graphs[graph].states.length;
        const isTaken = changes.some((note) => note.to === to && (isAny || note.from === from) && orders.includes(note.order ?? (note.cause === "ended" ? -1 : -2)));
        element.classList.toggle("taken", isTaken);
        element.classList.toggle("open", from === state || (isAny && to !== state));
      }
    });
  }

  /** Goes to the next step in which a machine enters the state of this name. @param {number} layer @param {string | undefined} name */
  seekEntry(layer, name) {
    const { notes, graphs } = this.character;
    const entries = notes.filter((note) => note.layer === layer && note.cause !== "refused" && graphs[note.graph].states[note.to].name === name);
    const next = entries.find(({ steps }) => steps[0] > this.step) ?? entries[0];
    if (next) this.seek(next.steps[0]);
  }
}
