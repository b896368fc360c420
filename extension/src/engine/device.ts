import { env } from "onnxruntime-web/wasm";
import { DEFAULT_FLAG_ON } from "@/detect/labels";
import { check } from "@/detect/pipeline";
import { type Model, openModel } from "@/detect/model";
import type { Engine } from "./engine";
import { packagedName } from "./packaged-name";

const MAX_THREADS = 4; // a window's matrices are too small to share among more

async function readFile(name: string) {
  return (await fetch(`/model/${packagedName(name, import.meta.env.BROWSER)}`)).bytes();
}

export async function openDevice(): Promise<Engine> {
  env.wasm.wasmPaths = new URL("/runtime/", location.href).href;
  env.wasm.numThreads = Math.min(MAX_THREADS, Math.ceil(navigator.hardwareConcurrency / 2));
  const model = await openModel(readFile).catch((cause: unknown) => {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`The model did not load (${reason}). Install Biasly again.`, { cause });
  });
  return {
    model: model.id,
    labels: model.labels,
    flagOn: DEFAULT_FLAG_ON,
    thresholds: model.thresholds,
    async check(texts, thresholds, urgent) {
      // Each window is a separate task, so text on screen can overtake a long page in another tab.
      const priority = urgent ? "user-blocking" : "background";
      const score: Model["score"] = async (tokens) =>
        scheduler.postTask(() => model.score(tokens, thresholds), { priority });
      const verdicts = [];
      for (const text of texts) verdicts.push(await check(text, { ...model, score }, thresholds));
      return verdicts;
    },
  };
}
