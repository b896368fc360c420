import { env } from "onnxruntime-web/wasm";
import { judge } from "@/detect/judge";
import { type Model, openModel } from "@/detect/model";
import type { Engine } from "./engine";

const MOST_THREADS = 4; // a window's matrices are too small to share among more

export async function openDevice(): Promise<Engine> {
  env.wasm.wasmPaths = new URL("/runtime/", location.href).href;
  env.wasm.numThreads = Math.min(MOST_THREADS, Math.ceil(navigator.hardwareConcurrency / 2));
  const model = await openModel(async (name) => (await fetch(`/model/${name}`)).bytes()).catch(
    (cause: unknown) => {
      const reason = cause instanceof Error ? cause.message : String(cause);
      throw new Error(`The model did not load (${reason}). Install Biasly again.`, { cause });
    },
  );
  return {
    model: model.id,
    thresholds: model.thresholds,
    async judge(texts, thresholds, urgent) {
      // Each window is a task, so text on screen overtakes even a long page in another tab.
      const priority = urgent ? "user-blocking" : "background";
      const read: Model["read"] = async (tokens) =>
        scheduler.postTask(() => model.read(tokens, thresholds), { priority });
      const verdicts = [];
      for (const text of texts) verdicts.push(await judge(text, { ...model, read }, thresholds));
      return verdicts;
    },
  };
}
