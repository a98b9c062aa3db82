// Prints the report of the hasher's wasm32 build: node run.mjs FILE.wasm
import { readFileSync } from "node:fs";
import process from "node:process";

const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]));
const start = instance.exports.report_for_node() >>> 0;
const bytes = new Uint8Array(instance.exports.memory.buffer, start);
process.stdout.write(bytes.slice(0, bytes.indexOf(0)));
