// The controls, which choose a character and a step for the other parts to show.

import { lastUpTo, pointsAt, stepAt, unpack, valueAt } from "./data.js";
import { byId, clamp, html } from "./dom.js";
import { Graphs } from "./graph.js";
import { showReasons } from "./reasons.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";
/** @import { Stored } from "./data.js" */

/** @type {{ title: string, warnings: string[], characters: Stored[] }} */
const recording = JSON.parse(byId("data", HTMLScriptElement).text);
const scrubber = byId("scrubber", HTMLInputElement);
const chooser = byId("character", HTMLSelectElement);
const nodeChooser = byId("node", HTMLSelectElement);
const playButton = byId("play", HTMLButtonElement);
/** @type {Record<string, string>} */
const POSING = { culled: "Not posed in the game: this is its clips alone.", held: "Its pose is waiting for its turn." };

let step = 0;
/** The request for the next frame, while it plays. */
let playing = 0;
let view = openCharacter(0);

/** @param {number} index */
function openCharacter(index) {
  const character = unpack(recording.characters[index]);
  const refusals = character.notes.filter(({ cause }) => cause === "refused");
  const findings = [...character.glitches, ...refusals].map(({ steps }) => steps[0]).sort((a, b) => a - b);
  const pops = character.glitches.filter(({ kind }) => kind === "pop").length;
  /** @type {[string, string, number][]} */
  const counts = [["pop", "pop", pops], ["slide", "slide", character.glitches.length - pops], ["refused", "refusal", refusals.length]];
  const tallies = counts.map(([ink, noun, count]) => html("span", count ? ink : "faint", `${count} ${noun}${count === 1 ? "" : "s"}`));
  byId("findings", HTMLElement).replaceChildren(...tallies);
  scrubber.max = String(character.times.length - 1);
  nodeChooser.replaceChildren(new Option("Trace a node", ""));
  for (const [name, point] of character.nodes) if (point !== null) nodeChooser.add(new Option(name, String(point)));
  return { character, findings, stage: new Stage(character, show), timeline: new Timeline(character, seek), graphs: new Graphs(character, seek) };
}

function show() {
  const { character, findings, stage, timeline, graphs } = view;
  const probed = nodeChooser.value === "" ? null : Number(nodeChooser.value);
  const position = probed === null ? [] : pointsAt(character, step)[probed];
  scrubber.value = String(step);
  byId("clock", HTMLElement).textContent = `${character.times[step].toFixed(3)} s, step ${step + 1} of ${character.times.length}`;
  byId("position", HTMLElement).textContent = position.map((along) => along.toFixed(4)).join(", ");
  byId("posing", HTMLElement).textContent = POSING[valueAt(character.posing, step) ?? ""] ?? "";
  byId("earlier", HTMLButtonElement).disabled = !(findings[0] < step);
  byId("later", HTMLButtonElement).disabled = !(findings[findings.length - 1] > step);
  graphs.show(step);
  showReasons(character, step, seek);
  timeline.show(step);
  stage.show(step, probed);
}

/** Stops at a step, and puts it in the address, so that a link or a reload comes back to it. @param {number} wanted */
function seek(wanted) {
  cancelAnimationFrame(playing);
  playing = 0;
  playButton.textContent = "Play";
  step = clamp(wanted, 0, view.character.times.length - 1);
  show();
  rememberSoon();
}

let remembering = 0;
/** Browsers refuse an address that changes as often as a drag moves. */
function rememberSoon() {
  clearTimeout(remembering);
  const address = `#t=${view.character.times[step].toFixed(4)}&character=${chooser.selectedIndex}`;
  remembering = setTimeout(() => history.replaceState(null, "", address), 300);
}

function togglePlay() {
  if (playing) return seek(step);
  const { times } = view.character;
  let time = times[step === times.length - 1 ? 0 : step];
  let last = performance.now();
  const advance = () => {
    const now = performance.now();
    time += Math.min((now - last) / 1000, 0.25) * Number(byId("speed", HTMLSelectElement).value);
    last = now;
    step = stepAt(view.character, time);
    if (step === times.length - 1) return seek(step);
    show();
    playing = requestAnimationFrame(advance);
  };
  playButton.textContent = "Pause";
  playing = requestAnimationFrame(advance);
}

function followAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const index = clamp(Math.trunc(Number(asked.get("character"))) || 0, 0, recording.characters.length - 1);
  if (index !== chooser.selectedIndex) view = openCharacter(index);
  chooser.selectedIndex = index;
  seek(stepAt(view.character, Number(asked.get("t")) || 0));
}

/** What each button does, and the keys that do the same. @type {[id: string, keys: string[], act: () => void][]} */
const ACTIONS = [
  ["play", [" "], togglePlay],
  ["back", ["ArrowLeft", ","], () => seek(step - 1)],
  ["forward", ["ArrowRight", "."], () => seek(step + 1)],
  ["earlier", ["p"], () => seek(view.findings[lastUpTo(view.findings, step - 1)] ?? step)],
  ["later", ["n"], () => seek(view.findings[lastUpTo(view.findings, step) + 1] ?? step)],
  ["closer", ["+", "="], () => view.timeline.zoom(0.4, view.character.times[step])],
  ["wider", ["-"], () => view.timeline.zoom(2.5, view.character.times[step])],
];
for (const [id, , act] of ACTIONS) byId(id, HTMLButtonElement).onclick = act;
document.onkeydown = (event) => {
  const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLSelectElement;
  const act = isTaken ? undefined : ACTIONS.find(([, keys]) => keys.includes(event.key))?.[2];
  if (!act) return;
  event.preventDefault();
  act();
};
scrubber.oninput = () => seek(scrubber.valueAsNumber);
nodeChooser.onchange = show;
chooser.onchange = () => {
  const time = view.character.times[step];
  view = openCharacter(chooser.selectedIndex);
  seek(stepAt(view.character, time));
};
window.onhashchange = followAddress;
window.onresize = () => {
  view.timeline.draw();
  show();
};

document.title = `${recording.title}: animbake replay`;
byId("title", HTMLElement).textContent = recording.title;
byId("warnings", HTMLElement).textContent = recording.warnings.map((warning) => `Note: ${warning}.`).join(" ");
for (const { name } of recording.characters) chooser.add(new Option(name));
followAddress();
