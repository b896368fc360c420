/** Hosts the engine's worker. The model stays off this thread, which the popup shares. */

import { wrap } from "comlink";
import type { Checker } from "@/engine/checker";
import { onMessage } from "@/messages";

const worker = new Worker(new URL("../../engine/worker.ts", import.meta.url), { type: "module" });
const checker = wrap<Checker>(worker);

// Closing fails the calls under way, and the next call opens a fresh document.
worker.addEventListener("error", () => {
  close();
});

onMessage("engineCheck", ({ data }) => checker.check(data.texts, data.urgent, data.settings));
onMessage("engineProbe", ({ data }) => checker.probe(data));
