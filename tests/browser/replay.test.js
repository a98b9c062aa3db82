// Drives the page of `replay` in headless Chromium.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { folder, open, run } from "./support.js";

const fixture = (name) => fileURLToPath(new URL(`../../fixtures/${name}`, import.meta.url));
const textOf = async (locator) => (await locator.innerText()).replace(/\s+/g, " ");
const pixels = (page) => page.locator("#stage").evaluate((canvas) => canvas.toDataURL());
const stepOf = async (page) => Number(await page.locator("#scrubber").inputValue());
const NODES = ["hand_l", "foot_r", "head", "tail_4"];

/** Opens the page of a run, and gives what the run traced. */
async function openRun(context, blob, ...sets) {
  const options = [...sets.map((set) => (set.startsWith("--") ? set : `--set=${set}`)), ...NODES.flatMap((node) => ["--trace", node])];
  const { steps } = JSON.parse(run(0, "run", blob, ...options, "--record", "run.animrec", "--json"));
  run(0, "replay", "run.animrec", "-o", "run.html");
  return [await open(context, "run.html"), steps];
}

/** The hero, with a graph whose strike has this fade and this name. */
function bakeHero(fade, name = "strike") {
  const quoted = JSON.stringify(name);
  const graph = `start = "move"
    parameters = { speed = 0.0, attack = "trigger" }
    states.move = { blend = { by = "speed", clips = { idle = 0.0, walk = 1.2, run = 3.0 } }, fade = 0.3 }
    states.${quoted} = { clip = "attack" }
    transitions = [{ from = "move", to = ${quoted}, when = "attack and speed < 2", fade = ${fade} }]`;
  writeFileSync(join(folder, "hero.graph.toml"), graph);
  run(0, "bake", fixture("sources/hero.glb"), "--graph", "hero.graph.toml", "-o", "hero.animblob");
  return "hero.animblob";
}

test("scrubbing shows the pose that the run traced, with inertia, IK and spring bones", async (context) => {
  const [page, steps] = await openRun(context, fixture("baked/hero.animblob"), "0:speed=3", "0.5:curious=true", "1:wave", "2:attack", "4:alive=false");
  const pictures = new Set();
  for (const step of [0, 75, 123, 140, 245, 299]) {
    await page.locator("#scrubber").fill(String(step));
    assert.ok((await textOf(page.locator("#clock"))).startsWith(`${steps[step].time.toFixed(3)} s`));
    pictures.add(await pixels(page));
    for (const node of NODES) {
      await page.locator("#node").selectOption({ label: node });
      const shown = (await textOf(page.locator("#position"))).split(",").map(Number);
      const traced = steps[step].nodes[node];
      assert.ok(traced.every((along, axis) => Math.abs(along - shown[axis]) < 1e-4), `${node} at ${step}: ${shown} and ${traced}`);
    }
  }
  assert.equal(pictures.size, 6);
});

test("the timeline scrubs, zooms, steps and plays, and the skeleton turns", async (context) => {
  const [page] = await openRun(context, fixture("baked/hero.animblob"), "0:speed=1");
  const lanes = await page.locator("#lanes").boundingBox();
  const clickAt = (share) => page.mouse.click(lanes.x + lanes.width * share, lanes.y + 10);
  await clickAt(0.5);
  assert.equal(await stepOf(page), 150);
  await page.keyboard.press("ArrowRight");
  assert.equal(await stepOf(page), 151);
  await page.locator("#back").click();
  await page.locator("#closer").click();
  await clickAt(0.75);
  assert.equal(await stepOf(page), 150 + 0.25 * 0.4 * 300);

  const before = await pixels(page);
  await page.mouse.move(200, 200);
  await page.mouse.down();
  await page.mouse.move(300, 220, { steps: 2 });
  await page.mouse.up();
  assert.notEqual(await pixels(page), before);

  await page.locator("#play").click();
  await page.locator("#clock", { hasText: "step 300 of 300" }).waitFor();
  assert.equal(await textOf(page.locator("#play")), "Play");
});

test("it tells why a transition was not taken, and then why it was", async (context) => {
  const [page] = await openRun(context, bakeHero(0.2), "0:speed=3", "1:attack", "2:speed=1.5", "3:attack");
  const lit = page.locator(".state[aria-current] text");
  await page.locator("#scrubber").fill("60");
  assert.equal(await lit.textContent(), "move");
  assert.equal(await textOf(page.locator(".card.way")), "→ strike ✓ trigger attack fired ✗ speed < 2 speed = 3");

  await page.locator(".state text", { hasText: "strike" }).click();
  assert.deepEqual([await stepOf(page), await lit.textContent()], [180, "strike"]);
  const taken = "move → strike with a fade of 0.2 s, because ✓ trigger attack fired ✓ speed < 2 speed = 1.5";
  assert.equal(await textOf(page.locator(".card.taken")), taken);
  assert.equal(await page.locator(".arrow.taken").count(), 1);
});

test("a missing fade is marked as a pop, which leads to its cause", async (context) => {
  const script = ["0:speed=1.2", "0.5:attack", "--seconds=0.9"];
  const [smooth] = await openRun(context, bakeHero(0.2), ...script);
  assert.equal(await textOf(smooth.locator("#findings .pop, #findings .faint").first()), "0 pops");
  const [page] = await openRun(context, bakeHero(0), ...script);
  assert.equal(await textOf(page.locator("#findings .pop")), "1 pop");
  while (!(await page.locator(".card.pop").count())) await page.locator("#later").click({ timeout: 5000 });
  assert.equal(await stepOf(page), 30);
  assert.match(await textOf(page.locator(".card.taken")), /^move → strike with a cut/);
});

test("a matched character shows its pose, its wanted path, and its frame beside the runners-up", async (context) => {
  const script = ["--steer=0:0,1.2", "--steer=2:3.5,0", "--trace=foot_l", "--record=run.animrec", "--json"];
  const { steps } = JSON.parse(run(0, "run", fixture("baked/roam.animblob"), ...script));
  run(0, "replay", "run.animrec", "-o", "run.html");
  const page = await open(context, "run.html");
  await page.locator("#node").selectOption({ label: "foot_l" });
  const pinkPixels = (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, at) => at % 4 === 0 && red === 0xf7 && data[at + 1] === 0x8a && data[at + 2] === 0xd2).length;
  };
  for (const [step, take] of [[110, /^✓ Walk/], [299, /^✓ Run/]]) {
    await page.locator("#scrubber").fill(String(step));
    const shown = (await textOf(page.locator("#position"))).split(",").map(Number);
    assert.ok(steps[step].nodes.foot_l.every((along, axis) => Math.abs(along - shown[axis]) < 1e-4), `${shown} at ${step}`);
    assert.match((await textOf(page.locator(".card.search tr").first())).trim(), take);
    const [, ...costs] = (await page.locator(".card.search td:last-child").allInnerTexts()).map(Number);
    assert.ok(costs.length === 4 && costs.every((cost, at) => cost >= (costs[at - 1] ?? 0)), `${costs}`);
    assert.ok((await page.locator("#stage").evaluate(pinkPixels)) > 50);
  }
});

test("a refused request has its reason", async (context) => {
  run(0, "replay", fixture("frozen/recording-1/arm.animrec"), "-o", "arm.html");
  const page = await open(context, "arm.html");
  await page.keyboard.press("n");
  assert.equal(await stepOf(page), 6);
  assert.match(await textOf(page.locator(".card.refused")), /^Refused a request for reach in rest: .* higher priority \(it has 1, and reach has 0\)/);
  assert.match(await textOf(page.locator("#reasons")), /Steps undone: 1/);
});

test("names stay text, and a changed blob is told of", async (context) => {
  const name = '</script><img src=x onerror=alert(1)>@DATA@ @SCRIPT@ "&amp;<!--';
  await openRun(context, bakeHero(0.2, name), "0:attack");
  writeFileSync(join(folder, "hero.animblob"), readFileSync(fixture("baked/hero.animblob")));
  run(0, "replay", "run.animrec", "-o", "run.html");
  const page = await open(context, "run.html");
  assert.equal(await page.locator(".card.taken b").last().textContent(), name);
  assert.equal(await page.locator("img").count(), 0);
  assert.match(await textOf(page.locator("#warnings")), /hero\.animblob has changed/);
});

test("a change of state is shown with the fade of its pair", async (context) => {
  const graph = `start = "a"
    parameters.go = "trigger"
    states = { a.clip = "idle", b.clip = "attack" }
    transitions = [{ from = "a", to = "b", when = "go" }]
    fades = [{ from = "a", to = "b", fade = 0.125 }]`;
  writeFileSync(join(folder, "pair.graph.toml"), graph);
  run(0, "bake", fixture("sources/hero.glb"), "--graph", "pair.graph.toml", "-o", "pair.animblob");
  const [page] = await openRun(context, "pair.animblob", "1:go");
  await page.locator("#scrubber").fill("60");
  assert.match(await textOf(page.locator(".card.taken")), /a → b with a fade of 0.125 s/);
});
