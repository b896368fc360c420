/** Tokenises sentences and packs them into windows, as src/biasly/detect/windows.py does. */

import { splitSentences } from "./sentences";

export interface Sentence {
  start: number;
  end: number;
  tokens: number[];
  skipped: number; // its tokens that are in earlier parts
}

export type Passage = Sentence[];

/** A sentence too long for a window comes in several parts. */
export function* tokenise(
  text: string,
  encode: (sentence: string) => number[],
  capacity: number,
): Generator<Sentence> {
  const points = Array.from(text.toWellFormed());
  for (const [start, end] of splitSentences(text)) {
    const tokens = encode(points.slice(start, end).join(""));
    const size = tokens.length <= capacity ? capacity : Math.floor(capacity / 3);
    for (let first = 0; first < tokens.length; first += size) {
      yield { start, end, tokens: tokens.slice(first, first + size), skipped: first };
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
