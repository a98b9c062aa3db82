// The tracks: faults, states, events, clips' weights and parameters, over time.

import { lastUpTo, layerName, parameterText, stepAt, valueAt } from "./data.js";
import { INK, byId, clamp, freshPen, html, onDrag } from "./dom.js";
/** @import { Character, Series } from "./data.js" */

/** @typedef {{ name: string, colour?: string, draw: () => void, text?: (step: number) => string }} Row */

/** A row's height, as `page.css` has it. */
const ROW = 20;
const CLIP_INK = "#7fc8ff";
const PARAMETER_INK = "#a9dc8a";

/** Without the values that repeat the one before. @param {Series<string>} series */
function runsOf({ steps, values }) {
  /** @type {(_: unknown, at: number) => boolean} */
  const isNew = (_, at) => values[at] !== values[at - 1];
  return { steps: steps.filter(isNew), values: values.filter(isNew) };
}

export class Timeline {
  lanes = byId("lanes", HTMLElement);
  canvas = byId("tracks", HTMLCanvasElement);
  pen = freshPen(this.canvas);
  width = 0;
  step = 0;

  /** @param {Character} character @param {(step: number) => void} seek */
  constructor(character, seek) {
    this.character = character;
    const { times } = character;
    /** The last step lasts as long as the others do. */
    this.end = times[times.length - 1] + ((times[times.length - 1] - times[0]) / times.length || 0.02);
    /** The times in view. */
    this.from = times[0];
    this.span = this.end - this.from;
    this.rows = this.listRows();
    this.readouts = this.rows.map(() => html("span", ""));
    const labels = this.rows.map(({ name, colour = "" }, row) => {
      const label = html("li", "", html("span", "", name), this.readouts[row]);
      label.style.color = colour;
      return Object.assign(label, { title: name });
    });
    byId("labels", HTMLElement).replaceChildren(...labels);

    /** @param {MouseEvent} event */
    const timeOf = ({ clientX }) => this.from + ((clientX - this.lanes.getBoundingClientRect().left) / this.width) * this.span;
    onDrag(this.lanes, (event) => seek(stepAt(character, clamp(timeOf(event), this.from, this.from + this.span))));
    this.lanes.onwheel = (event) => {
      const pan = event.deltaX || (event.shiftKey ? event.deltaY : 0);
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(event.deltaY / 300), timeOf(event));
      else if (Math.abs(pan) >= Math.abs(event.deltaY)) this.view(this.from + (pan / this.width) * this.span, this.span);
      else return;
      event.preventDefault();
    };
    this.draw();
  }

  /** @returns {Row[]} */
  listRows() {
    const { machines, graphs, clips, parameters, timeScale, posing, events, searches } = this.character;
    const takes = { steps: searches.steps, values: searches.values.map((own) => own?.frames[0][0] ?? "") };
    const costs = { steps: searches.steps, values: searches.values.map((own) => own?.frames[0][2] ?? 0) };
    const matches = searches.values.some(Boolean);
    /** @type {(Row | false)[]} */
    const rows = [
      { name: "", draw: () => this.drawRuler() },
      { name: "Pops, slides and refusals", draw: () => this.drawFindings() },
      ...machines.map(({ standing }, layer) => {
        const names = standing.values.map((own) => (own ? graphs[own[0]].states[own[1]].name : ""));
        const series = { steps: standing.steps, values: names };
        const name = layer ? `State of ${layerName(this.character, layer)}` : "State";
        return { name, draw: () => this.drawSpans(series), text: (/** @type {number} */ step) => valueAt(series, step) ?? "" };
      }),
      events.length > 0 && { name: "Events", draw: () => this.drawEvents() },
      matches && { name: "Matched take", colour: INK.wanted, draw: () => this.drawSpans(runsOf(takes)), text: (step) => valueAt(takes, step) ?? "" },
      matches && { name: "Its cost", colour: INK.wanted, draw: () => this.drawLevels(costs, INK.wanted, 1), text: (step) => valueAt(costs, step)?.toFixed(2) ?? "" },
      ...clips.filter(({ name }) => !takes.values.includes(name)).map(({ name, weight, time }) => {
        /** @param {number} step */
        const text = (step) => (valueAt(weight, step) ? `${valueAt(weight, step)?.toFixed(2)} at ${valueAt(time, step)?.toFixed(2)} s` : "");
        return { name, colour: CLIP_INK, draw: () => this.drawLevels(weight, CLIP_INK, 1), text };
      }),
      ...parameters.map((own) => {
        const text = (/** @type {number} */ step) => parameterText(own, step);
        return { name: own.name, colour: PARAMETER_INK, draw: () => this.drawLevels(own.value, PARAMETER_INK, 0), text };
      }),
      timeScale.values.some((scale) => scale !== 1) && {
        name: "Time scale",
        draw: () => this.drawLevels(timeScale, INK.faint, 1),
        text: (step) => String(valueAt(timeScale, step)),
      },
      posing.values.some(Boolean) && { name: "Not posed", draw: () => this.drawSpans(posing), text: (step) => valueAt(posing, step) ?? "" },
    ];
    return rows.filter((row) => row !== false);
  }

  /** @param {number} step */
  show(step) {
    this.step = step;
    const time = this.character.times[step];
    if (time < this.from || time > this.from + this.span) this.view(time - this.span / 4, this.span);
    this.placePlayhead();
    this.rows.forEach(({ text }, row) => (this.readouts[row].textContent = text?.(step) ?? ""));
  }

  /** @param {number} factor @param {number} time It stays where it is. */
  zoom(factor, time) {
    const span = clamp(this.span * factor, 0.2, this.end - this.character.times[0]);
    this.view(time - ((time - this.from) * span) / this.span, span);
  }

  /** @param {number} from @param {number} span */
  view(from, span) {
    this.from = clamp(from, this.character.times[0], this.end - span);
    this.span = span;
    this.draw();
  }

  placePlayhead() {
    byId("playhead", HTMLElement).style.left = `${this.x(this.step)}px`;
  }

  /** @param {number | undefined} step With none, the end. */
  x(step) {
    return (((this.character.times[step ?? -1] ?? this.end) - this.from) / this.span) * this.width;
  }

  draw() {
    this.pen = freshPen(this.canvas);
    this.width = this.canvas.clientWidth;
    this.rows.forEach((row, index) => {
      this.pen.fillStyle = "#1d2129";
      if (index % 2) this.pen.fillRect(0, 0, this.width, ROW);
      row.draw();
      this.pen.translate(0, ROW);
    });
    this.placePlayhead();
  }

  /** Calls `visit` with each value in view, and where it starts and ends. @template T @param {Series<T>} series @param {(value: T, left: number, right: number) => void} visit */
  eachInView({ steps, values }, visit) {
    for (let at = Math.max(lastUpTo(steps, lastUpTo(this.character.times, this.from)), 0); at < steps.length; at++) {
      const left = this.x(steps[at]);
      if (left > this.width) return;
      visit(values[at], Math.max(left, 0), Math.min(this.x(steps[at + 1]), this.width));
    }
  }

  drawRuler() {
    const least = (80 * this.span) / Math.max(this.width, 1);
    const power = 10 ** Math.floor(Math.log10(least));
    const gap = power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
    this.pen.fillStyle = INK.faint;
    for (let tick = Math.ceil(this.from / gap); tick * gap < this.from + this.span; tick++) {
      const x = ((tick * gap - this.from) / this.span) * this.width;
      this.pen.fillRect(x, 4, 1, ROW - 4);
      this.pen.fillText(`${Number((tick * gap).toFixed(3))} s`, x + 4, ROW / 2);
    }
  }

  /** Pops go on top. */
  drawFindings() {
    const { glitches, notes } = this.character;
    const refusals = notes.filter(({ cause }) => cause === "refused").map(({ steps }) => ({ kind: /** @type {const} */ ("refused"), steps }));
    const pops = glitches.filter(({ kind }) => kind === "pop");
    for (const { kind, steps } of [...glitches.filter(({ kind }) => kind === "slide"), ...refusals, ...pops]) {
      const left = this.x(steps[0]);
      this.pen.fillStyle = INK[kind];
      this.pen.fillRect(left - 2, kind === "pop" ? 1 : 4, Math.max(this.x(steps[1] + 1) - left, 5), kind === "pop" ? ROW - 2 : ROW - 8);
    }
  }

  /** @param {Series<string>} series */
  drawSpans(series) {
    const names = [...new Set(series.values)];
    this.eachInView(series, (name, left, right) => {
      if (!name) return;
      this.pen.fillStyle = `hsl(${(210 + 67 * names.indexOf(name)) % 360} 38% 36%)`;
      this.pen.fillRect(left, 2, Math.max(right - left - 1, 1), ROW - 4);
      this.pen.fillStyle = INK.bright;
      if (right - left > 20 && this.pen.measureText(name).width < right - left - 6) this.pen.fillText(name, left + 4, ROW / 2 + 1);
    });
  }

  drawEvents() {
    const { events } = this.character;
    events.forEach(([step, kind, name], at) => {
      const left = this.x(step);
      if (left < 0 || left > this.width) return;
      const isOwn = kind !== "rollback" && kind !== "gap";
      this.pen.fillStyle = isOwn ? INK.faint : INK.lit;
      this.pen.fillRect(left, 4, 1.5, ROW - 8);
      const label = !isOwn ? kind : kind === "point" || kind === "marker" ? name : `${name} ${kind}`;
      const room = this.x(events[at + 1]?.[0]) - left - 6;
      if (room > 15 && this.pen.measureText(label).width < room) this.pen.fillText(label, left + 4, ROW / 2 + 1);
    });
  }

  /** Each column of pixels shows the whole range of its steps, so a blip is never lost. @param {Series<number>} series @param {string} colour @param {number} leastTop */
  drawLevels(series, colour, leastTop) {
    const low = series.values.reduce((a, b) => Math.min(a, b), 0);
    const high = series.values.reduce((a, b) => Math.max(a, b), leastTop);
    const [lows, highs] = [new Float32Array(this.width + 1), new Float32Array(this.width + 1)];
    this.eachInView(series, (value, left, right) => {
      for (let x = Math.floor(left); x <= Math.max(left, Math.ceil(right) - 1); x++) {
        lows[x] = Math.min(lows[x], value);
        highs[x] = Math.max(highs[x], value);
      }
    });
    const scale = (ROW - 4) / (high - low || 1);
    this.pen.fillStyle = `${colour}b0`;
    highs.forEach((top, x) => this.pen.fillRect(x, 2 + (high - top) * scale, 1, (top - lows[x]) * scale));
  }
}
