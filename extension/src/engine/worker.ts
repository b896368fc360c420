/** The web worker that holds the engine and the cache of verdicts, which all tabs share. */

import { expose } from "comlink";
import QuickLRU from "quick-lru";
import type { Thresholds } from "@/detect/labels";
import type { Verdict } from "@/detect/verdict";
import { isWanted, type Settings } from "@/settings";
import { openDevice } from "./device";
import type { Engine } from "./engine";
import { flaggedPassages } from "./passages";
import { openServer } from "./server";

const LOG_ODDS_SHIFT = { low: 0.9, normal: 0, high: -0.9 };
const MAX_CACHED_LENGTH = 5_000;
const WARM_UP_TEXTS = [
  "Hello.",
  "The meeting ran late again, so the vote on the new bus routes is in May.",
];

const engines = new Map<string, Promise<Engine>>();
const cache = new QuickLRU<string, Verdict>({ maxSize: 20_000, maxAge: 3_600_000 });

const api = {
  /** Null if the user has ticked no label that the model scores. */
  check: (texts: string[], urgent: boolean, settings: Settings) =>
    withEngine(settings, async (engine, name) => {
      const labels = Object.keys(engine.labels);
      if (!labels.some((label) => isWanted(label, engine.labels, settings))) return null;
      const thresholds = shifted(engine.thresholds, LOG_ODDS_SHIFT[settings.sensitivity]);
      const scope = `${name} ${engine.model} ${Object.values(thresholds).join()} `;
      async function check(batch: string[]) {
        const hits = new Map(batch.map((text) => [text, cache.get(scope + text)]));
        const misses = [...hits.keys()].filter((text) => !hits.get(text));
        const verdicts = await engine.check(misses, thresholds, urgent);
        return batch.map((text) => {
          const verdict = hits.get(text) ?? verdicts[misses.indexOf(text)];
          if (!verdict) throw new Error("The server left a text unanswered. Check its address.");
          if (text.length <= MAX_CACHED_LENGTH) cache.set(scope + text, verdict);
          return verdict;
        });
      }
      const passages = (await check(texts)).map((verdict, index) =>
        flaggedPassages(texts[index] ?? "", verdict, engine, settings, check),
      );
      return Promise.all(passages);
    }),

  /** Loads the model, and runs it until the browser has compiled its hottest code. */
  warmUp: (settings: Settings) =>
    withEngine(settings, async (engine) => {
      // A lowered threshold closes the early exits, so that every layer runs.
      const thresholds = shifted(engine.thresholds, LOG_ODDS_SHIFT.high);
      await engine.check(WARM_UP_TEXTS, thresholds, false);
    }),

  /** Scores a text without the cache, to prove that the engine works, and describes its model. */
  probe: (settings: Settings) =>
    withEngine(settings, async (engine) => {
      await engine.check(["Hello."], engine.thresholds, true);
      return { model: engine.model, labels: engine.labels };
    }),
};

export type WorkerApi = typeof api;
expose(api);

async function withEngine<Result>(
  { engine: kind, address, key }: Settings,
  work: (engine: Engine, name: string) => Promise<Result>,
) {
  const name = kind === "device" ? kind : `${address} ${key}`;
  const engine = engines.get(name) ?? (kind === "device" ? openDevice() : openServer(address, key));
  engines.set(name, engine);
  try {
    return await work(await engine, name);
  } catch (error) {
    engines.delete(name); // a server may come back with other limits, or another model
    throw error;
  }
}

function shifted(thresholds: Thresholds, shift: number): Thresholds {
  const move = (value: number) => value / (value + (1 - value) * Math.exp(-shift));
  return Object.fromEntries(Object.entries(thresholds).map(([name, at]) => [name, move(at)]));
}
