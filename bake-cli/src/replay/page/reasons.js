// Says in words what happened in a step, and why each way out of a state was not taken.

import { during, parameterText, valueAt } from "./data.js";
import { byId, html } from "./dom.js";
/** @import { Character, Condition, Note, Transition } from "./data.js" */

/** @param {string} text */
const bold = (text) => html("b", "", text);

/** @param {Character} character @param {number} step @param {(step: number) => void} seek */
export function showReasons(character, step, seek) {
  const happened = [
    ...during(character.glitches, step).map(({ kind, node, distance }) => {
      const what = kind === "pop" ? ` jumps by ${distance.toFixed(3)} in this step.` : ` slides by ${distance.toFixed(3)} while no foot is planted.`;
      return html("div", `card ${kind}`, kind === "pop" ? "Pop: " : "Slide: ", bold(node), what);
    }),
    ...during(character.notes, step).map((note) => explainNote(character, note)),
    ...character.events.filter(([at]) => at === step).map(([, kind, name]) => html("div", "card faint", ...tellEvent(kind, name))),
  ];
  byId("reasons", HTMLElement).replaceChildren(
    ...(happened.length ? [html("h2", "", "In this step"), ...happened] : []),
    ...explainSearch(character, step),
    ...character.machines.flatMap((_, layer) => explainState(character, layer, step, seek)),
    ...(character.machines.length ? [] : [html("h2", "", "It has no state machine.")]),
  );
}

/** The frame that motion matching last chose, with its cost beside the runners-up. @param {Character} character @param {number} step */
function explainSearch({ searches }, step) {
  const search = valueAt(searches, step);
  if (!search) return [];
  const rows = search.frames.map(([take, time, cost], rank) => {
    const name = html("td", "", rank ? take : bold(take), ` at ${time.toFixed(2)} s`);
    return html("tr", rank ? "faint" : "", html("td", "good", rank ? "" : "✓"), name, html("td", "", cost.toFixed(2)));
  });
  const verdict = search.jumped ? "It jumped to the frame that cost least." : "It played on, as no other frame was much better.";
  return [html("h2", "", "The last search, with each frame's cost"), html("div", "card search", html("table", "", ...rows), html("p", "faint", verdict))];
}

/** @param {string} kind @param {string} name */
function tellEvent(kind, name) {
  if (kind === "gap") return ["The steps before this one are missing."];
  if (kind === "rollback") return [`A snapshot was restored before this step. Steps undone: ${name}.`];
  const [noun, verb] = { begin: ["Window", " opens"], end: ["Window", " closes"], finished: ["Clip", " finishes"], marker: ["Marker", ""] }[kind] ?? ["Event", ""];
  return [`${noun} `, bold(name), verb];
}

/** @param {Character} character @param {Note} note */
function explainNote(character, note) {
  const { states, fromAny } = character.graphs[note.graph];
  const [from, to] = [states[note.from], states[note.to]];
  if (note.cause === "refused") {
    const priorities = note.reason?.includes("priority") ? ` (it has ${from.priority}, and ${to.name} has ${to.priority})` : "";
    return html("div", "card refused", "Refused a request for ", bold(note.unknown ?? to.name), " in ", bold(from.name), `: ${note.reason}${priorities}.`);
  }
  const transition = [...from.transitions, ...fromAny].find(({ order }) => order === note.order);
  const why = { transition: "because", request: "as the game asked.", buffered: "as a buffered request was now allowed.", ended: "as its clip ended." }[note.cause];
  const card = html("div", "card taken", bold(from.name), " → ", bold(to.name), ` with ${transition?.fade ?? note.fade}, ${why}`);
  if (transition) card.append(conditionTable(character, transition, transition.conditions.map(() => true), note.steps[0], null));
  return card;
}

/** @param {Character} character @param {number} layer @param {number} step @param {(step: number) => void} seek */
function explainState(character, layer, step, seek) {
  const machine = character.machines[layer];
  const standing = valueAt(machine.standing, step);
  if (!standing) return [];
  const [graph, current, buffered] = standing;
  const { states, fromAny } = character.graphs[graph];
  const { name, transitions, endsIn } = states[current];
  const passes = valueAt(machine.passes, step) ?? 0;
  const verdicts = valueAt(machine.verdicts, step) ?? [];

  const heading = html("h2", "", "Ways out of ", bold(name));
  const entry = character.notes.findLast((note) => note.layer === layer && note.cause !== "refused" && note.steps[0] <= step);
  const cards = [];
  if (entry && entry.steps[0] < step) {
    const link = html("button", "", `${character.times[entry.steps[0]].toFixed(3)} s`);
    link.onpointerdown = link.onclick = () => seek(entry.steps[0]);
    cards.push(html("div", "card faint", "Entered from ", character.graphs[entry.graph].states[entry.from].name, " at ", link));
  }
  if (buffered !== null) cards.push(html("div", "card refused", "A request for ", bold(states[buffered].name), " is buffered, and still refused."));

  const ways = [...transitions, ...fromAny].map((transition, at) => ({ transition, verdict: verdicts[at], isAny: at >= transitions.length }));
  for (const { transition, verdict, isAny } of ways.sort((a, b) => a.transition.order - b.transition.order)) {
    if (isAny && transition.to === current) continue;
    const [held, refusal] = verdict ?? [[], null];
    const card = html("div", "card way", "→ ", bold(states[transition.to].name), html("span", "faint", isAny ? " from any state" : ""));
    card.append(conditionTable(character, transition, held, step, passes));
    if (refusal) card.append(html("p", "refused", `It is due, but ${refusal}.`));
    else if (verdict && held.every(Boolean)) card.append(html("p", "good", "It is due when time next passes."));
    cards.push(card);
  }
  if (endsIn !== null) cards.push(html("div", "card way", "→ ", bold(states[endsIn].name), html("span", "faint", ` when its clip ends: ${passes.toFixed(2)} played`)));
  if (!ways.length && endsIn === null) cards.push(html("div", "card faint", "Only a request leaves it."));
  return [heading, ...cards];
}

/** A row for each condition: whether it held, and the value that decided it. @param {Character} character @param {Transition} transition @param {boolean[]} held @param {number} step @param {number | null} passes */
function conditionTable(character, { conditions }, held, step, passes) {
  /** @param {Condition} condition */
  const value = ({ parameter, isTimed }) => {
    if (parameter === null) return isTimed && passes !== null ? `${passes.toFixed(2)} played` : "";
    const own = character.parameters[parameter];
    return own.kind === "trigger" ? parameterText(own, step) : `${own.name} = ${parameterText(own, step)}`;
  };
  const rows = conditions.map((condition, at) => {
    const [mark, ink] = held[at] === undefined ? ["?", "faint"] : held[at] ? ["✓", "good"] : ["✗", "bad"];
    return html("tr", "", html("td", ink, mark), html("td", "", condition.text), html("td", "faint", value(condition)));
  });
  return html("table", "", ...rows);
}
