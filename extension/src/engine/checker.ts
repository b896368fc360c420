/** The one engine and cache that all tabs share. */

import QuickLRU from "quick-lru";
import type { Thresholds, Verdict } from "@/detect/verdict";
import type { Settings } from "@/settings";
import { openDevice } from "./device";
import type { Engine } from "./engine";
import { type Finding, findingsOf } from "./findings";
import { openServer } from "./server";

const LOG_ODDS_SHIFT = { low: 0.9, normal: 0, high: -0.9 };
const CACHE = { maxSize: 20_000, maxAge: 3_600_000 };
const LONGEST_CACHED = 5_000;

const engines = new Map<string, Promise<Engine>>();
const cache = new QuickLRU<string, Verdict>(CACHE);

export const checker = {
  async check(texts: string[], urgent: boolean, settings: Settings): Promise<Finding[][]> {
    return withEngine(settings, async (engine, name) => {
      const thresholds = shifted(engine.thresholds, LOG_ODDS_SHIFT[settings.sensitivity]);
      const scope = `${name} ${engine.model} ${Object.values(thresholds).join()}`;
      const keyOf = (text: string) => `${scope} ${text}`;
      async function judge(asked: string[]) {
        const known = new Map(asked.map((text) => [text, cache.get(keyOf(text))]));
        const fresh = [...known.keys()].filter((text) => !known.get(text));
        const verdicts = await engine.judge(fresh, thresholds, urgent);
        return asked.map((text) => {
          const verdict = known.get(text) ?? verdicts[fresh.indexOf(text)];
          if (!verdict) throw new Error("The server left a text unanswered. Check its address.");
          if (text.length <= LONGEST_CACHED) cache.set(keyOf(text), verdict);
          return verdict;
        });
      }
      const verdicts = await judge(texts);
      return Promise.all(
        verdicts.map((verdict, index) =>
          findingsOf(texts[index] ?? "", verdict, settings.labels, judge),
        ),
      );
    });
  },

  /** Scores a text past the cache, and gives the id of the model that did it. */
  async probe(settings: Settings): Promise<string> {
    return withEngine(settings, async (engine) => {
      await engine.judge(["Hello."], engine.thresholds, true);
      return engine.model;
    });
  },
};

export type Checker = typeof checker;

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
