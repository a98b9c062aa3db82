// The recording, as `bake-cli/src/replay/` writes it.

/** @typedef {[number, number, number]} Point */
/** @template T @typedef {{ steps: number[], values: T[] }} Series */
/** @typedef {{ text: string, parameter: number | null, isTimed: boolean }} Condition */
/** @typedef {{ to: number, order: number, fade: string | null, conditions: Condition[] }} Transition */
/** @typedef {{ name: string, clips: string[], priority: number, endsIn: number | null, transitions: Transition[] }} State */
/** @typedef {{ layer: string | null, states: State[], start: number, fromAny: Transition[] }} Graph */
/** @typedef {[held: boolean[], refusal: string | null]} Verdict */
/** @typedef {[graph: number, state: number, buffered: number | null]} Standing */
/** @typedef {{ standing: Series<Standing | null>, passes: Series<number>, verdicts: Series<Verdict[]> }} Machine */
/** @typedef {{ kind: "pop" | "slide", steps: [number, number], node: string, distance: number }} Glitch */
/** @typedef {{ name: string, kind: "number" | "flag" | "trigger", value: Series<number> }} Parameter */
/** @typedef {[kind: "reach" | "look" | "ground", node: number, at: Point, weight: number]} Target */
/** @typedef {{ jumped: boolean, frames: [take: string, time: number, cost: number][] }} Search The chosen frame comes first. */
/**
 * @typedef {object} Note A change of state, or a refusal.
 * @property {[number, number]} steps
 * @property {number} layer
 * @property {number} graph
 * @property {number} from
 * @property {number} to
 * @property {"transition" | "request" | "buffered" | "ended" | "refused"} cause
 * @property {number | null} order
 * @property {string | null} fade Unless its transition has its own.
 * @property {string | null} reason
 * @property {string | null} unknown
 */
/**
 * @typedef {object} Stored
 * @property {string} name
 * @property {number} size
 * @property {[name: string, point: number | null][]} nodes
 * @property {[from: number, to: number, style: string][]} lines
 * @property {string} times
 * @property {string} places
 * @property {string} points
 * @property {Parameter[]} parameters
 * @property {Graph[]} graphs
 * @property {Machine[]} machines
 * @property {Note[]} notes
 * @property {{ name: string, weight: Series<number>, time: Series<number> }[]} clips
 * @property {Series<Target[]>} targets
 * @property {Series<[x: number, z: number, yaw: number][]>} paths
 * @property {Series<Search | null>} searches
 * @property {Series<number>} timeScale
 * @property {Series<string>} posing
 * @property {[step: number, kind: string, name: string][]} events
 * @property {Glitch[]} glitches
 */
/** @typedef {Omit<Stored, "times" | "places"> & { times: Float64Array, places: Float32Array }} Character */

/** @param {string} text */
function decode(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes.buffer;
}

/** @param {Stored} stored @returns {Character} */
export function unpack(stored) {
  return { ...stored, times: new Float64Array(decode(stored.times)), places: new Float32Array(decode(stored.places)) };
}

/** The place of the last of `sorted` that is no more than `value`, or −1. @param {ArrayLike<number>} sorted @param {number} value */
export function lastUpTo(sorted, value) {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @template T @param {Series<T>} series @param {number} step @returns {T | undefined} */
export function valueAt(series, step) {
  return series.values[lastUpTo(series.steps, step)];
}

/** The step that ends nearest to `time`. @param {Character} character @param {number} time */
export function stepAt({ times }, time) {
  const before = Math.max(lastUpTo(times, time), 0);
  return times[before + 1] - time < time - times[before] ? before + 1 : before;
}

/** Where each point of the figure is in the world. @param {Character} character @param {number} step @returns {Point[]} */
export function pointsAt({ points, times }, step) {
  const length = points.length / times.length;
  const bytes = decode(points.slice(step * length, (step + 1) * length));
  const [x, y, z, unit] = new Float32Array(bytes, 0, 4);
  const levels = new Int16Array(bytes, 16);
  return Array.from({ length: (levels.length - 1) / 3 }, (_, point) => [
    x + unit * levels[3 * point],
    y + unit * levels[3 * point + 1],
    z + unit * levels[3 * point + 2],
  ]);
}

/** Where the model stands, and its front. @param {Character} character @param {number} step @returns {[Point, Point]} */
export function placeAt({ places }, step) {
  const [x, y, z, ...front] = places.subarray(6 * step, 6 * step + 6);
  return [[x, y, z], [front[0], front[1], front[2]]];
}

/** @template {{ steps: [number, number] }} T @param {T[]} spans @param {number} step */
export function during(spans, step) {
  return spans.filter(({ steps: [first, last] }) => first <= step && step <= last);
}

/** What to call a machine above the first. @param {Character} character @param {number} layer */
export function layerName({ machines, graphs }, layer) {
  const standing = machines[layer].standing.values.find(Boolean);
  return (standing && graphs[standing[0]].layer) ?? `layer ${layer}`;
}

/** @param {Parameter} parameter @param {number} step */
export function parameterText({ kind, value }, step) {
  const now = valueAt(value, step) ?? 0;
  if (kind === "number") return String(Number(now.toPrecision(7)));
  return kind === "flag" ? String(now > 0) : now > 0 ? "fired" : "not fired";
}
