// A folder to run the command in, and a headless Chromium to open its pages.
// ANIMBAKE and CHROMIUM name the programs, if they are not the debug build and `chromium` on PATH.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, before } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const animbake = resolve(process.env.ANIMBAKE ?? fileURLToPath(new URL("../../target/debug/animbake", import.meta.url)));
export const folder = mkdtempSync(join(tmpdir(), "animbake-"));
let browser;

export function run(code, ...args) {
  const { status, stdout, stderr, error } = spawnSync(animbake, args, { cwd: folder, encoding: "utf8", maxBuffer: Infinity });
  assert.equal(status, code, error ?? stderr);
  return stdout;
}

/** Opens a page, and fails the test if it errs, opens a dialogue or loads anything else. */
export async function open(context, name) {
  const [page, url, faults] = [await browser.newPage(), pathToFileURL(join(folder, name)).href, []];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => faults.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || faults.push(request.url()));
  context.after(() => assert.deepEqual(faults, []));
  await page.goto(url);
  return page;
}

before(async () => {
  const onPath = process.env.PATH.split(delimiter).map((bin) => join(bin, "chromium")).find(existsSync);
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath, args });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});
