/** Reads a JSON list of texts and prints their sentences and verdicts, to compare with Python. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { env } from "onnxruntime-web/wasm";
import { check } from "../src/detect/pipeline";
import { openModel } from "../src/detect/model";
import { tokenise } from "../src/detect/windows";

env.wasm.numThreads = 1;
env.wasm.wasmBinary = await readFile(
  new URL(import.meta.resolve("onnxruntime-web/ort-wasm-simd-threaded.wasm")),
);
const model = await openModel((name) => readFile(join(process.argv[2] ?? ".", name)));
const thresholds = { ...model.thresholds, ...(JSON.parse(process.argv[3] ?? "{}") as object) };
const isScored = !process.argv.includes("--unscored");
const traces = [];
for (const text of (await json(process.stdin)) as string[]) {
  const sentences = [...tokenise(text, model)];
  traces.push({ sentences, verdict: isScored ? await check(text, model, thresholds) : null });
}
process.stdout.write(JSON.stringify(traces));
