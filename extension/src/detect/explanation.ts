/** Finds the words that carry a span, and the groups that it is aimed at, as Python does. */

import type { Model, WindowScores } from "./model";
import { SPACES } from "./sentences";
import type { Span, Words } from "./verdict";
import type { Passage } from "./windows";

const EDGE = `[^${SPACES}!"'(),.:;?[\\]{}‘’“”…]`;
const WORD = new RegExp(`${EDGE}(?:[^${SPACES}]*${EDGE})?`, "gu");

type Weighted = Words & { weight: number };

export function explain(
  points: string[],
  passage: Passage,
  scored: WindowScores,
  { encode, explaining: rules }: Model,
): Pick<Span, "words" | "groups"> {
  if (!rules) return {};
  const remaining = [...scored.tokens];
  const words: Weighted[] = [];
  for (const start of new Set(passage.map((part) => part.start))) {
    const parts = passage.filter((part) => part.start === start);
    const weights = [
      ...Array<number>(parts[0]?.skipped ?? 0).fill(0),
      ...parts.flatMap((part) => remaining.splice(0, part.tokens.length)),
    ];
    words.push(...weighWords(points.slice(start, parts[0]?.end).join(""), start, weights, encode));
  }
  const groups = rules.groups
    .map((name, index) => ({ name, score: scored.groups[index] ?? 0 }))
    .filter(({ score }) => score >= rules.group_threshold)
    .sort((first, second) => second.score - first.score);
  return { words: markedRuns(words, rules.word_threshold), groups: groups.map(({ name }) => name) };
}

/** This tokenizer gives no offsets, so a word's tokens are found by counting those before it. */
function weighWords(sentence: string, from: number, weights: number[], encode: Model["encode"]) {
  return Array.from(sentence.matchAll(WORD), ({ 0: word, index }): Weighted => {
    const before = sentence.slice(0, index);
    const last = encode(before + word).length;
    const first = Math.min(encode(before).length, last - 1); // spaced letters share a token
    const start = from + Array.from(before).length;
    const weight = Math.max(0, ...weights.slice(first, last));
    return { start, end: start + Array.from(word).length, weight };
  });
}

/** The runs of words that reach the threshold or, if none does, the heaviest. */
function markedRuns(words: Weighted[], threshold: number): Words[] {
  const cutoff = Math.min(threshold, Math.max(0, ...words.map(({ weight }) => weight)));
  const runs: Words[] = [];
  let isRunning = false;
  for (const { start, end, weight } of words) {
    const isMarked = cutoff > 0 && weight >= cutoff;
    if (isMarked) runs.push({ start: (isRunning ? runs.pop()?.start : null) ?? start, end });
    isRunning = isMarked;
  }
  return runs;
}
