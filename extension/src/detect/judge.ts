/** From one text to its verdict, as in src/biasly/detect/judge.py. */

import { explanation } from "./explanation";
import type { Head, Model, Reading } from "./model";
import { explain, merge } from "./spans";
import { LABELS, labelsOf, type Span, type Thresholds, type Verdict } from "./verdict";
import { pack, type Passage, tokenise } from "./windows";

const [DOUBTFUL, PLAIN] = [0.15, 0.8]; // hate scores
const LONG_TEXT = 1000; // code points

export async function judge(text: string, model: Model, thresholds: Thresholds): Promise<Verdict> {
  // The search for spans asks about the same sentences again.
  const known = new Map<string, Promise<Reading>>();
  function read(passage: Passage) {
    const tokens = passage.flatMap((sentence) => sentence.tokens);
    const key = tokens.join();
    const reading = known.get(key) ?? model.read(tokens, thresholds);
    known.set(key, reading);
    return reading;
  }
  const labels = async (passage: Passage) => labelsOf(await read(passage), thresholds);
  const isFlagged = async (passage: Passage) => (await labels(passage)).includes("hate");

  const points = Array.from(text.toWellFormed());
  const isLong = points.length >= LONG_TEXT;
  /** Harmless neighbours can water a sentence down, so a doubtful window is read in parts. */
  async function readClosely(window: Passage) {
    const whole = await read(window);
    const hate = whole.hate ?? 0;
    if (!isLong || hate < DOUBTFUL || hate >= PLAIN) return [whole];
    const found = [whole];
    for (const part of window) {
      const alone = await read([part]);
      if ((alone.hate ?? 0) >= PLAIN) found.push(alone);
    }
    return found;
  }

  const readings: Reading[] = [];
  const spanReadings: Reading[] = [];
  const spans: Span[] = [];
  for (const window of pack(tokenise(text, model.encode, model.room), model.room)) {
    const found = await readClosely(window);
    readings.push(...found);
    if (!found.some((reading) => labelsOf(reading, thresholds).includes("hate"))) continue;
    for (const passage of await explain(window, isFlagged)) {
      const [start, end] = [passage[0]?.start ?? 0, passage.at(-1)?.end ?? 0];
      const { encode, explaining } = model;
      const reading = await read(passage);
      spanReadings.push(reading);
      const why = explaining && explanation(points, passage, reading, encode, explaining);
      spans.push({ start, end, labels: await labels(passage), ...why });
    }
  }
  // A text has every label of its spans, and no lower score.
  const highest = (head: Head, among = [...readings, ...spanReadings]) =>
    among.reduce((most, reading) => Math.max(most, reading[head] ?? 0), 0);
  const scores = Object.fromEntries(
    LABELS.map((label) => [label, label in model.thresholds ? highest(label) : null]),
  );
  return {
    labels: readings.length ? labelsOf(scores, thresholds) : [],
    scores,
    severity: readings.every((reading) => "severity" in reading)
      ? highest("severity", readings)
      : null,
    spans: merge(spans),
    model: model.id,
  };
}
