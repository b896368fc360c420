/** Finds the words that carry a span, and the groups that it is aimed at, as Python does. */

import { FLAGGING_LABEL, type Label } from "./labels";
import type { Model, PassageScores } from "./model";
import { BLANKS, SPACES } from "./sentences";
import type { Span, Words } from "./verdict";
import type { Passage } from "./windows";

const UNSPACED = "\\u3005\\u3040-\\u30ff\\u3400-\\u9fff"; // Chinese and Japanese
const GAP = `${SPACES}${BLANKS}${UNSPACED}、。「」『』【】《》！（），：；？`;
const EDGE = `[^${GAP}!"'(),.:;?[\\]{}‘’“”„…«»¡¿،؛؟।]`;
// Where a script has no spaces, each character stands for a word, and runs of them are joined.
const WORD = new RegExp(`[${UNSPACED}]|${EDGE}(?:[^${GAP}]*${EDGE})?`, "gu");

type Weighted = Words & { weight: number };

export function explain(
  points: string[],
  passage: Passage,
  scored: PassageScores,
  labels: Label[],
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
  // The groups were learnt from hateful text alone, and would be guesses for any other.
  const groups = (labels.includes(FLAGGING_LABEL) ? rules.groups : [])
    .map((name, index) => ({ name, score: scored.groups[index] ?? 0 }))
    .filter(({ score }) => score >= rules.group_threshold)
    .sort((first, second) => second.score - first.score);
  return { words: markedRuns(words, rules.word_threshold), groups: groups.map(({ name }) => name) };
}

/** This tokenizer gives no offsets, so a word's tokens are found by encoding the text up to it. */
function weighWords(sentence: string, from: number, weights: number[], encode: Model["encode"]) {
  const tokens = encode(sentence);
  let whole = 0;
  /** How many of the sentence's tokens end by this offset, and how many begin before it. */
  function countTo(offset: number) {
    const opening = encode(`${sentence.slice(0, offset)} `); // a leading time goes with its space
    const differing = opening.findIndex((token, index) => token !== tokens[index]);
    whole = Math.max(whole, differing < 0 ? opening.length : differing);
    return { ended: whole, begun: differing < 0 ? whole : whole + 1 };
  }
  return Array.from(sentence.matchAll(WORD), ({ 0: word, index }): Weighted => {
    const [first, last] = [countTo(index).ended, countTo(index + word.length).begun];
    const start = from + Array.from(sentence.slice(0, index)).length;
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
