/** From one text to its verdict, as in src/biasly/detect/pipeline.py. */

import { explain } from "./explanation";
import { isFlagging, LABELS, type Thresholds } from "./labels";
import type { Model, PassageScores } from "./model";
import { reread } from "./rereading";
import { merge } from "./spans";
import type { Span, Verdict } from "./verdict";
import { pack, type Passage, type Scored, tokenise } from "./windows";

export async function check(text: string, model: Model, thresholds: Thresholds): Promise<Verdict> {
  const points = Array.from(text.toWellFormed());
  const allLabels = Object.keys({ ...LABELS, ...model.labels });
  const cache = new Map<string, PassageScores[]>(); // rereading repeats sentences

  /** The window's sentences with their scores or, if the model gives none, the window. */
  async function score(window: Passage): Promise<Scored[]> {
    const tokens = window.flatMap((sentence) => sentence.tokens);
    const scored = cache.get(tokens.join()) ?? (await model.score(tokens, thresholds));
    cache.set(tokens.join(), scored);
    return scored.map((one, index) => ({
      ...one,
      passage: model.separator === null ? window : window.slice(index, index + 1),
    }));
  }

  /** The labels that reach their thresholds in any of these passages, and their parents. */
  function labelsOf(scored: Scored[]) {
    const reached = Object.entries(model.labels)
      .filter(([label]) => scored.length && max(scored, label) >= (thresholds[label] ?? Infinity))
      .flatMap(([label, { parent }]) => [label, parent]);
    return allLabels.filter((label) => reached.includes(label));
  }
  const flags = (scored: Scored[]) => labelsOf(scored).some((l) => isFlagging(l, model.labels));

  async function read(window: Passage) {
    if (model.separator === null) {
      return reread(window, points.length, model.rereading, { score, flags });
    }
    const counted = await score(window);
    return { counted, flagged: counted.filter((sentence) => flags([sentence])) };
  }

  function spanOf(scored: Scored): Span {
    const [{ passage }, labels] = [scored, labelsOf([scored])];
    const [start, end] = [passage[0]?.start ?? 0, passage.at(-1)?.end ?? 0];
    return { start, end, labels, ...explain(points, passage, scored, labels, model) };
  }

  const counted: Scored[] = [];
  const flagged: Scored[] = [];
  for (const window of pack(tokenise(text, model), model.capacity)) {
    const found = await read(window);
    counted.push(...found.counted);
    flagged.push(...found.flagged);
  }
  const all = [...counted, ...flagged]; // a text scores no lower than any of its spans
  const scores = allLabels.map((label) => [label, label in model.labels ? max(all, label) : null]);
  return {
    labels: labelsOf(all),
    scores: Object.fromEntries(scores) as Verdict["scores"],
    severity: model.heads.includes("severity") ? max(counted, "severity") : null,
    spans: merge(flagged.map(spanOf)),
    model: model.id,
  };
}

function max(scored: Scored[], head: string): number {
  return scored.reduce((highest, { scores }) => Math.max(highest, scores[head] ?? 0), 0);
}
