/** The fewest sentences that explain a flagged window, as in src/biasly/detect/spans.py. */

import { LABELS, type Span, type Words } from "./verdict";
import type { Passage } from "./windows";

type IsFlagged = (passage: Passage) => Promise<boolean>;

export async function explain(window: Passage, isFlagged: IsFlagged): Promise<Passage[]> {
  const alone: Passage[] = [];
  for (const sentence of window) if (await isFlagged([sentence])) alone.push([sentence]);
  if (alone.length) return alone;
  const pairs = window.slice(1).map((_, index) => window.slice(index, index + 2));
  const pair = await firstFlagged(pairs, isFlagged);
  if (pair) return [pair];
  let step = Math.max(1, window.length >> 1);
  while (step) {
    const shorter = window.length - step > 2 ? [window.slice(step), window.slice(0, -step)] : [];
    const stillFlagged = await firstFlagged(shorter, isFlagged);
    if (stillFlagged) window = stillFlagged;
    else step >>= 1;
  }
  return [window];
}

async function firstFlagged(passages: Passage[], isFlagged: IsFlagged) {
  for (const passage of passages) if (await isFlagged(passage)) return passage;
}

/** Sorted, with overlaps joined. Two windows can share a sentence. */
export function merge(spans: Span[]): Span[] {
  const merged: Span[] = [];
  for (const span of spans.toSorted((first, second) => first.start - second.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) {
      last.end = Math.max(last.end, span.end);
      last.labels = LABELS.filter((label) => [...last.labels, ...span.labels].includes(label));
      last.words &&= joined([...last.words, ...(span.words ?? [])]);
      last.groups &&= [...new Set([...last.groups, ...(span.groups ?? [])])];
    } else merged.push({ ...span });
  }
  return merged;
}

function joined(runs: Words[]): Words[] {
  const words: Words[] = [];
  for (const run of runs.toSorted((first, second) => first.start - second.start)) {
    const last = words.at(-1);
    if (last && run.start <= last.end) last.end = Math.max(last.end, run.end);
    else words.push({ ...run });
  }
  return words;
}
