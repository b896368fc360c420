/** Tokenises sentences and packs them into windows, as src/biasly/detect/windows.py does. */

import type { Model, PassageScores } from "./model";
import { splitSentences } from "./sentences";

export interface Sentence {
  start: number;
  end: number;
  tokens: number[];
  skipped: number; // its tokens that are in earlier parts
}

export type Passage = Sentence[];
export type Scored = PassageScores & { passage: Passage };

/** A sentence too long for a window comes in several parts. */
export function* tokenise(text: string, model: Model): Generator<Sentence> {
  const { capacity, separator } = model;
  const points = Array.from(text.toWellFormed());
  const ending = separator === null ? [] : [separator];
  for (const [start, end] of splitSentences(text, model.sentence_rule)) {
    const tokens = model.encode(points.slice(start, end).join(""));
    const size = tokens.length + ending.length <= capacity ? capacity : Math.floor(capacity / 3);
    for (let skipped = 0; skipped < tokens.length; skipped += size) {
      yield { start, end, tokens: [...tokens.slice(skipped, skipped + size), ...ending], skipped };
    }
  }
}

/** Fills windows with whole sentences. A short last one opens the next too, as context. */
export function* pack(sentences: Iterable<Sentence>, capacity: number): Generator<Passage> {
  let window: Passage = [];
  let used = 0;
  for (const sentence of sentences) {
    const needed = sentence.tokens.length;
    if (used + needed > capacity) {
      yield window;
      const carried = window.at(-1)?.tokens.length ?? 0;
      const fits = carried <= Math.min(Math.floor(capacity / 2), capacity - needed);
      [window, used] = fits ? [window.slice(-1), carried] : [[], 0];
    }
    window.push(sentence);
    used += needed;
  }
  if (window.length) yield window;
}
