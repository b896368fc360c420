/** Hosts the engine's worker. The model stays off this thread, which the popup shares. */

import { wrap } from "comlink";
import type { WorkerApi } from "@/engine/worker";
import { onMessage } from "@/messages";

const worker = new Worker(new URL("../../engine/worker.ts", import.meta.url), { type: "module" });
const engine = wrap<WorkerApi>(worker);

// Closing fails the calls under way, and the next call opens a fresh document.
worker.addEventListener("error", () => close());

onMessage("engineCheck", ({ data }) => engine.check(data.texts, data.urgent, data.settings));
onMessage("engineProbe", ({ data }) => engine.probe(data));
