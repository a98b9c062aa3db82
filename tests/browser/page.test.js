// Drives the pages of `diff --html` and `check --html` in headless Chromium.

import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { folder, open, run } from "./support.js";

const NODE = "</script><img src=x onerror=alert(1)><!--";
const CLIP = "<b>@SCRIPT@ &amp; @DATA@</b>";
const [OLD, NEW] = [[0x4e, 0xae, 0xff], [0xff, 0x96, 0x40]];

/** A hand 1 m above a shoulder. Its x is `peak` at a quarter of the clip, and 0 at 0, half and the end. */
function writeArm(name, peak, duration = 2) {
  const times = [0, 0.25, 0.5, 1].map((share) => share * duration);
  const bytes = Buffer.from(new Float32Array([...times, ...[0, peak, 0, 0].flatMap((x) => [x, 1, 0])]).buffer);
  const file = {
    asset: { version: "2.0" },
    nodes: [{ name: "shoulder", children: [1] }, { name: NODE, translation: [0, 1, 0] }],
    buffers: [{ byteLength: bytes.length, uri: `data:application/octet-stream;base64,${bytes.toString("base64")}` }],
    bufferViews: [{ buffer: 0, byteLength: bytes.length }],
    accessors: ["SCALAR", "VEC3"].map((type, index) => ({ bufferView: 0, byteOffset: 16 * index, componentType: 5126, count: 4, type })),
    animations: [{ name: CLIP, samplers: [{ input: 0, output: 1 }], channels: [{ sampler: 0, target: { node: 1, path: "translation" } }] }],
  };
  writeFileSync(join(folder, name), JSON.stringify(file));
}

function openDiff(context, peak, duration) {
  writeArm("old.gltf", 0.2, duration);
  writeArm("new.gltf", peak, duration);
  for (const side of ["old", "new"]) run(0, "bake", `${side}.gltf`, "-o", `${side}.animblob`);
  run(peak === 0.2 ? 0 : 1, "diff", "old.animblob", "new.animblob", "--html", "diff.html");
  return open(context, "diff.html");
}

/** The mean x of the stage's pixels of one colour. */
function meanX(page, ink) {
  return page.locator("#stage").evaluate((canvas, rgb) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [sum, count] = [0, 0];
    for (let at = 0; at < data.length; at += 4) {
      if (rgb.every((level, lane) => data[at + lane] === level)) [sum, count] = [sum + ((at / 4) % canvas.width), count + 1];
    }
    return sum / count;
  }, ink);
}

const readout = (page) => page.textContent("#readout");

test("the page opens on the worst moment, with names as text", async (context) => {
  const page = await openDiff(context, 0.7);
  assert.equal(await readout(page), `0.500 s: ${NODE} is 500 mm away`);
  assert.ok((await page.textContent("#clip")).endsWith(CLIP));
  assert.equal(await page.locator("img, b").count(), 0);
});

test("the skeletons part and meet as the scrubber moves", async (context) => {
  const page = await openDiff(context, 0.7);
  const gap = async () => (await meanX(page, NEW)) - (await meanX(page, OLD));
  assert.ok((await gap()) > 30);
  await page.locator("#scrubber").press("End");
  assert.match(await readout(page), /^2\.000 s/);
  assert.ok(Math.abs(await gap()) < 10);
});

test("the plot seeks, play runs, and a button leads back to the worst moment", async (context) => {
  const page = await openDiff(context, 0.7);
  const { width } = await page.locator("#plot").boundingBox();
  await page.click("#plot", { position: { x: width - 2, y: 40 } });
  assert.match(await readout(page), /^2\.000 s/);
  await page.click("#play");
  await page.locator("#readout", { hasText: /^[01]\./ }).waitFor();
  await page.click("#worst");
  assert.match(await readout(page), /^0\.500 s/);
  assert.equal(await page.textContent("#play"), "Play");
});

test("a long clip is thinned without losing its worst moment", async (context) => {
  const page = await openDiff(context, 0.7, 202);
  assert.match(await readout(page), /^50\.500 s.* 500 mm/);
  assert.ok(Number(await page.getAttribute("#scrubber", "max")) < 1000);
});

test("equal blobs say so, and can still be watched", async (context) => {
  const page = await openDiff(context, 0.2);
  assert.equal(await page.getAttribute("#verdict", "class"), "good");
  assert.match(await readout(page), / 0 mm away/);
});

test("a check lists every asset and leads to each one that moved", async (context) => {
  const names = ["a", "b", "c", "d"];
  const tables = names.map((name) => `[[asset]]\nsource = "${name}.gltf"\noutput = "baked/"\n`);
  writeFileSync(join(folder, "animbake.toml"), tables.join(""));
  for (const name of names) writeArm(`${name}.gltf`, 0.2);
  run(0, "build");
  run(0, "check", "--html", "passed.html");
  assert.equal(await (await open(context, "passed.html")).locator("h2.good").count(), 4);

  writeArm("b.gltf", 0.3);
  writeArm("c.gltf", 0.5);
  rmSync(join(folder, "baked/d.animblob"));
  run(1, "check", "--html", "check.html");
  const page = await open(context, "check.html");
  assert.deepEqual(await page.locator("h2.good").allTextContents(), ["baked/a.animblob"]);
  assert.match(await readout(page), / 100 mm away/);
  await page.locator("nav button").nth(1).click();
  assert.match(await readout(page), / 300 mm away/);
  assert.match(await page.textContent("#verdict"), /animbake build/);
});
