/** From one text to its verdict, as in src/biasly/detect/pipeline.py. */

import { explain } from "./explanation";
import { FLAGGING_LABEL, LABELS, type Thresholds } from "./labels";
import type { Model, WindowScores } from "./model";
import { merge, narrow } from "./spans";
import type { Span, Verdict } from "./verdict";
import { pack, type Passage, tokenise } from "./windows";

export async function check(text: string, model: Model, thresholds: Thresholds): Promise<Verdict> {
  const points = Array.from(text.toWellFormed());
  const allLabels = Object.keys({ ...LABELS, ...model.labels });
  const cache = new Map<string, WindowScores>(); // the search for spans repeats sentences

  async function score(passage: Passage) {
    const tokens = passage.flatMap((sentence) => sentence.tokens);
    const scored = cache.get(tokens.join()) ?? (await model.score(tokens, thresholds));
    cache.set(tokens.join(), scored);
    return scored;
  }

  /** The labels that reach their thresholds in any of these windows, and their parents. */
  function labelsOf(scored: WindowScores[]) {
    const reached = Object.entries(model.labels)
      .filter(([label]) => scored.length && max(scored, label) >= (thresholds[label] ?? Infinity))
      .flatMap(([label, { parent }]) => [label, parent]);
    return allLabels.filter((label) => reached.includes(label));
  }
  const flags = async (passage: Passage) =>
    labelsOf([await score(passage)]).includes(FLAGGING_LABEL);

  /** Harmless neighbours can dilute a sentence, so a doubtful window is rescored in parts. */
  async function undiluted(window: Passage) {
    const { doubtful, plain, long_text } = model.rereading;
    const whole = await score(window);
    const hate = whole.scores[FLAGGING_LABEL] ?? -1;
    if (points.length < long_text || hate < doubtful || hate >= plain) return [whole];
    const alone = [];
    for (const sentence of window) alone.push(await score([sentence]));
    return [whole, ...alone.filter(({ scores }) => (scores[FLAGGING_LABEL] ?? 0) >= plain)];
  }

  const windowScores: WindowScores[] = [];
  const spanScores: WindowScores[] = [];
  const spans: Span[] = [];
  for (const window of pack(tokenise(text, model.encode, model.capacity), model.capacity)) {
    const found = await undiluted(window);
    windowScores.push(...found);
    if (!labelsOf(found).includes(FLAGGING_LABEL)) continue;
    for (const passage of await narrow(window, flags)) {
      const scored = await score(passage);
      const [start, end] = [passage[0]?.start ?? 0, passage.at(-1)?.end ?? 0];
      spans.push({
        start,
        end,
        labels: labelsOf([scored]),
        ...explain(points, passage, scored, model),
      });
      spanScores.push(scored);
    }
  }
  const all = [...windowScores, ...spanScores]; // a text scores no lower than any of its spans
  const scores = allLabels.map((label) => [label, label in model.labels ? max(all, label) : null]);
  return {
    labels: labelsOf(all),
    scores: Object.fromEntries(scores) as Verdict["scores"],
    severity: model.heads.includes("severity") ? max(windowScores, "severity") : null,
    spans: merge(spans),
    model: model.id,
  };
}

function max(scored: WindowScores[], head: string): number {
  return scored.reduce((highest, { scores }) => Math.max(highest, scores[head] ?? 0), 0);
}
