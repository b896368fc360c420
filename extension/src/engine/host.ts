/** Starts the engine's worker, and answers for it. The model stays off the popup's thread. */

import { type Remote, wrap } from "comlink";
import { ENGINE_ERROR, errorMessage, onMessage } from "@/messages";
import type { Settings } from "@/settings";
import type { WorkerApi } from "./worker";
import EngineWorker from "./worker?worker";

export function hostEngine() {
  let running: Remote<WorkerApi> | undefined;
  const underWay = new Set<(reason: Error) => void>();

  function start() {
    const worker = new EngineWorker();
    // A crash fails the calls under way, and the next call starts a fresh worker.
    worker.addEventListener("error", () => {
      worker.terminate();
      running = undefined;
      for (const reject of underWay) reject(new Error("The model has stopped, and will restart."));
    });
    return wrap<WorkerApi>(worker);
  }
  async function call<Result>(work: (engine: Remote<WorkerApi>) => Promise<Result>) {
    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    underWay.add(reject);
    work((running ??= start())).then(resolve, reject);
    try {
      return await promise;
    } catch (error) {
      throw Object.assign(new Error(errorMessage(error)), { name: ENGINE_ERROR });
    } finally {
      underWay.delete(reject);
    }
  }

  onMessage("check", ({ data }) => call((e) => e.check(data.texts, data.urgent, data.settings)));
  onMessage("probe", ({ data }) => call((engine) => engine.probe(data)));
  const warmUp = (settings: Settings) => call((engine) => engine.warmUp(settings));
  onMessage("warmUp", ({ data }) => warmUp(data));
  return { warmUp };
}
