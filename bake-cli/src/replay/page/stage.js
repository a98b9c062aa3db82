// The skeleton in 3D, with the trail of its root, the path that it wants and its modifiers' targets.

import { during, placeAt, pointsAt, stepAt, valueAt } from "./data.js";
import { INK, byId, clamp, freshPen, onDrag } from "./dom.js";
/** @import { Character, Point } from "./data.js" */

/** @type {Record<string, [colour: string, width: number]>} */
const STROKES = {
  left: ["#ff9640", 4], right: ["#4eaeff", 4], middle: ["#e8eaee", 4], link: ["#4a5364", 1],
  x: ["#f45860", 1], y: ["#68d474", 1], z: ["#4eaeff", 1],
};
/** The trail goes so many seconds each way. */
const TRAIL = 4;

export class Stage {
  canvas = byId("stage", HTMLCanvasElement);
  pen = freshPen(this.canvas);
  yaw = 0.85;
  pitch = 0.25;
  zoom = 1;
  /** What the camera looks at, and the size of what it must show. @type {Point} */
  focus = [0, 0, 0];
  reach = 1;

  /** @param {Character} character @param {() => void} redraw */
  constructor(character, redraw) {
    this.character = character;
    // The camera goes with the root and not with the pose, so that a pop shows.
    const [origin, front] = placeAt(character, 0);
    const points = pointsAt(character, 0);
    const ends = [0, 1, 2].map((axis) => points.map((point) => point[axis] - origin[axis]).sort((a, b) => a - b));
    this.middle = ends.map((along) => (along[0] + along[along.length - 1]) / 2 || 0);
    this.reach = Math.hypot(...ends.map((along) => along[along.length - 1] - along[0])) || character.size;
    this.yaw += Math.atan2(front[0], front[2]) || 0;
    onDrag(this.canvas, ({ movementX, movementY }) => {
      this.yaw -= movementX / 120;
      this.pitch = clamp(this.pitch + movementY / 120, -1.5, 1.5);
      redraw();
    });
    this.canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom = clamp(this.zoom * Math.exp(-event.deltaY / 600), 0.03, 20);
      redraw();
    };
  }

  /** @param {number} step @param {number | null} probed The point to ring. */
  show(step, probed) {
    const { character } = this;
    const [origin, front] = placeAt(character, step);
    const points = pointsAt(character, step);
    this.pen = freshPen(this.canvas);
    this.pen.lineCap = "round";
    this.focus = [origin[0] + this.middle[0], origin[1] + this.middle[1], origin[2] + this.middle[2]];
    this.drawFloor(origin);
    this.drawTrail(step, origin, front);
    this.drawWantedPath(step, origin);
    for (const [from, to, style] of character.lines) {
      const [a, b] = [points[from], points[to]];
      if (STROKES[style][1] > 1) this.line([a[0], origin[1], a[2]], [b[0], origin[1], b[2]], "#0d0f13", 5);
    }
    const marks = this.drawGlitches(step, points, origin);
    this.drawFigure(points);
    for (const [point, kind] of marks) this.ring(point, 10, INK[kind], kind);
    this.drawTargets(step, points);
    if (probed !== null) this.ring(points[probed], 6, INK.bright);
  }

  /** Across, up and into the view, from the camera. @param {Point} point @returns {Point} */
  inView([x, y, z]) {
    const [dx, dy, dz] = [x - this.focus[0], y - this.focus[1], z - this.focus[2]];
    const across = dx * Math.cos(this.yaw) - dz * Math.sin(this.yaw);
    const towards = dx * Math.sin(this.yaw) + dz * Math.cos(this.yaw);
    const up = dy * Math.cos(this.pitch) - towards * Math.sin(this.pitch);
    return [across, up, (3 * this.reach) / this.zoom - dy * Math.sin(this.pitch) - towards * Math.cos(this.pitch)];
  }

  /** `null` behind the camera. @param {Point} point @returns {[number, number] | null} */
  onScreen(point) {
    const [across, up, depth] = this.inView(point);
    const { clientWidth, clientHeight } = this.canvas;
    const scale = (2.2 * Math.min(clientWidth, clientHeight)) / depth;
    return depth > 0.02 * this.reach ? [clientWidth / 2 + across * scale, clientHeight / 2 - up * scale] : null;
  }

  /** @param {Point} from @param {Point} to @param {string} colour @param {number} width */
  line(from, to, colour, width) {
    const [a, b] = [this.onScreen(from), this.onScreen(to)];
    if (!a || !b) return;
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width });
    this.pen.beginPath();
    this.pen.moveTo(...a);
    this.pen.lineTo(...b);
    this.pen.stroke();
  }

  /** @param {Point} point @param {number} radius @param {string} colour @param {string} label */
  ring(point, radius, colour, label = "") {
    const at = this.onScreen(point);
    if (!at) return;
    Object.assign(this.pen, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.5 });
    this.pen.beginPath();
    this.pen.arc(...at, radius, 0, 2 * Math.PI);
    this.pen.stroke();
    this.pen.fillText(label, at[0] + radius + 4, at[1]);
  }

  /** A grid that is fixed in the world, at the height of the root. @param {Point} origin */
  drawFloor([x, y, z]) {
    const cell = 2 ** Math.round(Math.log2(this.reach / 4));
    for (let i = -8; i <= 8; i++) {
      for (let j = -8; j <= 8; j++) {
        const [u, v] = [(Math.round(x / cell) + i) * cell, (Math.round(z / cell) + j) * cell];
        this.pen.globalAlpha = clamp(1 - Math.hypot(u - x, v - z) / (7 * cell), 0, 1);
        this.line([u, y, v], [u + cell, y, v], "#414959", 1);
        this.line([u, y, v], [u, y, v + cell], "#414959", 1);
      }
    }
    this.pen.globalAlpha = 1;
  }

  /** Bright where it has been, and faint where it will go. @param {number} step @param {Point} origin @param {Point} front */
  drawTrail(step, origin, front) {
    const { character } = this;
    const [first, last] = [-TRAIL, TRAIL].map((span) => stepAt(character, character.times[step] + span));
    for (let at = first; at < last; at++) {
      this.line(placeAt(character, at)[0], placeAt(character, at + 1)[0], at < step ? INK.good : "#33593a", 2);
    }
    this.drawArrowhead(origin, front, INK.good);
  }

  /** Where motion matching wants it, and facing which way. @param {number} step @param {Point} origin */
  drawWantedPath(step, origin) {
    let last = origin;
    for (const [x, z, yaw] of valueAt(this.character.paths, step) ?? []) {
      this.line(last, [x, origin[1], z], INK.wanted, 2);
      last = [x, origin[1], z];
      this.drawArrowhead(last, [Math.sin(yaw), 0, Math.cos(yaw)], INK.wanted);
    }
  }

  /** @param {Point} at @param {Point} front @param {string} colour */
  drawArrowhead(at, front, colour) {
    /** @type {(ahead: number, aside: number) => Point} */
    const near = (ahead, aside) => [
      at[0] + this.reach * (ahead * front[0] + aside * front[2]),
      at[1],
      at[2] + this.reach * (ahead * front[2] - aside * front[0]),
    ];
    for (const aside of [-0.04, 0.04]) this.line(near(0, aside), near(0.07, 0), colour, 2);
  }

  /** @param {Point[]} points */
  drawFigure(points) {
    const depths = points.map((point) => this.inView(point)[2]);
    const lines = this.character.lines.toSorted((a, b) => depths[b[0]] + depths[b[1]] - depths[a[0]] - depths[a[1]]);
    for (const [from, to, style] of lines) {
      const [colour, width] = STROKES[style];
      // Short bones are thinner, or fingers would run together.
      const length = Math.hypot(...points[from].map((along, axis) => along - points[to][axis]));
      this.line(points[from], points[to], colour, clamp((150 * this.zoom * length) / this.reach, 1, width));
    }
  }

  /** A pop shows the pose of the step before, and a slide shows the foot's path. It gives the points to ring. @param {number} step @param {Point[]} points @param {Point} origin */
  drawGlitches(step, points, origin) {
    const { character } = this;
    /** @type {[Point, "pop" | "slide"][]} */
    const marks = [];
    for (const { kind, node, steps } of during(character.glitches, step)) {
      const point = character.nodes.find(([name]) => name === node)?.[1] ?? null;
      const from = Math.max(steps[0] - 1, step - 120, 0);
      const moved = placeAt(character, from)[0].map((along, axis) => (kind === "pop" ? origin[axis] - along : 0));
      /** @type {Point[]} */
      const before = pointsAt(character, from).map(([x, y, z]) => [x + moved[0], y + moved[1], z + moved[2]]);
      for (const [a, b, style] of kind === "pop" ? character.lines : []) {
        if (STROKES[style][1] > 1) this.line(before[a], before[b], "#7d4249", 2);
      }
      if (point === null) continue;
      this.line(before[point], points[point], INK[kind], 2);
      marks.push([points[point], kind]);
    }
    return marks;
  }

  /** @param {number} step @param {Point[]} points */
  drawTargets(step, points) {
    for (const [kind, node, at, weight] of valueAt(this.character.targets, step) ?? []) {
      const [name, point] = this.character.nodes[node];
      const own = point === null ? at : points[point];
      if (kind === "ground") {
        const half = 0.03 * this.reach;
        this.line([own[0] - half, at[1], own[2]], [own[0] + half, at[1], own[2]], "#5fd6cf", 1.5);
        this.line([own[0], at[1], own[2] - half], [own[0], at[1], own[2] + half], "#5fd6cf", 1.5);
        continue;
      }
      this.pen.setLineDash([2, 5]);
      this.line(own, at, "#5fd6cf", 1);
      this.pen.setLineDash([]);
      this.ring(at, 4, "#5fd6cf", `${name} ${kind === "look" ? "looks" : "reaches"}, ${weight.toFixed(2)}`);
    }
  }
}
