// Shows the comparison in #data. Text from files goes only into textContent, never into markup.
"use strict";

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("data").textContent);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const view = { clip: null, moment: 0, yaw: -0.9, pitch: 0.25, zoom: 1, playedFrom: null };
const PLOT_MARGIN = { left: 76, right: 8, top: 8, bottom: 20 };

const millimetres = (metres) => `${metres < 0.1 ? Number((metres * 1000).toPrecision(3)) : Math.round(metres * 1000)} mm`;
const seconds = (time) => `${time.toFixed(3)} s`;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

/** The index of the moment that scores highest. */
function best(clip, score) {
  const scores = clip.moments.map(score);
  return scores.indexOf(Math.max(...scores));
}

const worstMoment = (clip) => best(clip, (moment) => moment.distance);
const nearestMoment = (clip, time) => best(clip, (moment) => -Math.abs(moment.time - time));

/** The radius and half the height of the upright cylinder round a whole clip. */
function reach(clip) {
  let [wide, tall] = [1, 1];
  for (const points of clip.moments.flatMap((moment) => [...moment.points, ...moment.worst])) {
    for (let at = 0; at < points.length; at += 3) {
      wide = Math.max(wide, Math.hypot(points[at], points[at + 2]));
      tall = Math.max(tall, Math.abs(points[at + 1]));
    }
  }
  return { wide, tall };
}

/** Clears a canvas, and sizes it for the screen. */
function surface(id) {
  const canvas = byId(id);
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { lineCap: "round", lineJoin: "round", font: "12px system-ui, sans-serif" });
  return { pen, width, height };
}

function stroke(pen, points, ink, lineWidth) {
  Object.assign(pen, { strokeStyle: colour(ink), lineWidth });
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  pen.stroke();
}

function ring(pen, point, radius, ink) {
  Object.assign(pen, { strokeStyle: colour(ink), lineWidth: 2 });
  pen.beginPath();
  pen.arc(...point, radius, 0, 2 * Math.PI);
  pen.stroke();
}

function drawSkeletons(clip, moment) {
  const { pen, width, height } = surface("stage");
  const { wide, tall } = clip.reach;
  const seenTall = tall * Math.cos(view.pitch) + wide * Math.abs(Math.sin(view.pitch));
  const scale = 0.47 * view.zoom * Math.min(width / wide, height / seenTall);
  const project = ([x, y, z]) => {
    const depth = z * Math.cos(view.yaw) - x * Math.sin(view.yaw);
    const across = x * Math.cos(view.yaw) + z * Math.sin(view.yaw);
    return [across * scale, (depth * Math.sin(view.pitch) - y * Math.cos(view.pitch)) * scale];
  };
  // Zooming closes in on the node that moved most.
  const [focusX, focusY] = project(moment.worst[1]).map((along) => along * (1 - 1 / view.zoom));
  pen.translate(width / 2 - focusX, height / 2 - focusY);
  [["old", 6], ["new", 2.5]].forEach(([ink, lineWidth], side) => {
    const point = (index) => project(moment.points[side].slice(3 * index, 3 * index + 3));
    for (const [from, to, bold] of clip.asset.lines[side]) {
      stroke(pen, [point(from), point(to)], ink, bold ? lineWidth : lineWidth / 3);
    }
  });
  if (moment.distance > clip.tolerance) {
    stroke(pen, moment.worst.map(project), "bad", 2);
    ring(pen, project(moment.worst[1]), 14, "bad");
  }
}

function drawPlot(clip, moment) {
  const { pen, width, height } = surface("plot");
  const { left, right, top, bottom } = PLOT_MARGIN;
  const worst = clip.moments[worstMoment(clip)];
  const highest = Math.max(worst.distance, clip.tolerance) || 1;
  const x = (time) => left + (width - left - right) * (time / (clip.duration || 1));
  const y = (distance) => top + (height - top - bottom) * (1 - distance / highest);
  const place = ({ time, distance }) => [x(time), y(distance)];
  stroke(pen, [[left, top], [left, y(0)], [width - right, y(0)]], "line", 1);
  pen.setLineDash([4, 4]);
  stroke(pen, [[left, y(clip.tolerance)], [width - right, y(clip.tolerance)]], "good", 1);
  pen.setLineDash([]);
  stroke(pen, clip.moments.map(place), "new", 2);
  stroke(pen, [[x(moment.time), top], [x(moment.time), y(0)]], "faint", 1);
  ring(pen, place(worst), 4, worst.distance > clip.tolerance ? "bad" : "good");
  Object.assign(pen, { fillStyle: colour("faint"), textAlign: "right" });
  pen.fillText(millimetres(highest), left - 8, top + 4);
  pen.fillText("0", left - 8, y(0) + 4);
  pen.fillText(seconds(clip.duration), width - right, height - 4);
  Object.assign(pen, { fillStyle: colour("good"), textAlign: "left" });
  pen.fillText(`- - tolerance ${millimetres(clip.tolerance)}`, left, height - 4);
}

function show(index = view.moment) {
  const { clip } = view;
  const moment = clip.moments[index];
  view.moment = byId("scrubber").value = index;
  byId("readout").textContent = `${seconds(moment.time)}: ${moment.node} is ${millimetres(moment.distance)} away`;
  drawSkeletons(clip, moment);
  drawPlot(clip, moment);
}

function seek(index) {
  view.playedFrom = null;
  byId("play").textContent = "Play";
  show(index);
}

function select(clip, index, button) {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  button.setAttribute("aria-current", "true");
  view.clip = Object.assign(clip, { reach: reach(clip) });
  byId("viewer").hidden = false;
  byId("clip").textContent = `${clip.asset.name}: ${clip.name}`;
  byId("scrubber").max = clip.moments.length - 1;
  seek(index);
}

function advance() {
  if (view.playedFrom === null) return;
  const time = (performance.now() / 1000 - view.playedFrom) % (view.clip.duration || 1);
  show(nearestMoment(view.clip, time));
  requestAnimationFrame(advance);
}

/** Lists an asset's findings and clips. Those that can be seen become buttons. */
function list(asset) {
  add(byId("list"), "h2", asset.name, asset.passed ? "good" : "bad");
  const items = add(byId("list"), "ul");
  const link = (text, className, clip, index) => {
    const button = add(add(items, "li"), "button", text, className);
    button.addEventListener("click", () => select(clip, index, button));
  };
  for (const clip of asset.clips) clip.asset = asset;
  const linked = new Set();
  for (const { message, clip: name, time, fails } of asset.findings) {
    const clip = time === null ? undefined : asset.clips.find((known) => known.name === name);
    linked.add(clip);
    if (clip) link(message, "", clip, nearestMoment(clip, time));
    else add(items, "li", message, fails ? "" : "faint");
  }
  for (const clip of asset.clips.filter((known) => !linked.has(known))) {
    link(`${clip.name}: poses agree`, "faint", clip, worstMoment(clip));
  }
}

function listen() {
  byId("scrubber").addEventListener("input", (event) => seek(Number(event.target.value)));
  byId("worst").addEventListener("click", () => seek(worstMoment(view.clip)));
  byId("play").addEventListener("click", () => {
    if (view.playedFrom !== null) return seek(view.moment);
    view.playedFrom = performance.now() / 1000 - view.clip.moments[view.moment].time;
    byId("play").textContent = "Pause";
    return advance();
  });
  const scrub = (event) => {
    if (event.buttons === 0) return;
    const { left, right } = PLOT_MARGIN;
    const share = (event.offsetX - left) / (event.target.clientWidth - left - right);
    seek(nearestMoment(view.clip, share * view.clip.duration));
  };
  byId("plot").addEventListener("pointerdown", scrub);
  byId("plot").addEventListener("pointermove", scrub);
  byId("stage").addEventListener("pointermove", (event) => {
    if (event.buttons === 0) return;
    view.yaw += event.movementX / 100;
    view.pitch = Math.max(-1.5, Math.min(1.5, view.pitch + event.movementY / 100));
    show();
  });
  byId("stage").addEventListener("wheel", (event) => {
    event.preventDefault();
    view.zoom = Math.max(1, Math.min(40, view.zoom * Math.exp(-event.deltaY / 400)));
    show();
  });
  addEventListener("resize", () => view.clip && show());
}

document.title = byId("title").textContent = page.title;
byId("verdict").textContent = page.verdict;
byId("verdict").className = page.assets.every((asset) => asset.passed) ? "good" : "bad";
byId("old").textContent = `\u25ac ${page.sides[0]}`;
byId("new").textContent = `\u25ac ${page.sides[1]}`;
page.assets.forEach(list);
listen();
document.querySelector("nav button")?.click();
