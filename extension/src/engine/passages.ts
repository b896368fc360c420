/** Turns a verdict into the passages to mark, by the user's choice of labels and corrections. */

import { getCorrections } from "@/corrections";
import { isFlagging, type Label, type LabelTable } from "@/detect/labels";
import { splitSentences } from "@/detect/sentences";
import type { Span, Verdict, Words } from "@/detect/verdict";
import { isWanted, type Settings } from "@/settings";
import type { Engine } from "./engine";

/** Its offsets count UTF-16 units, as the DOM does. */
export interface FlaggedPassage extends Words, Pick<Verdict, "labels" | "severity" | "model"> {
  text: string;
  words: Words[]; // offsets into `text`
  groups: string[];
  labelTable: LabelTable;
  checked: string; // `text` as the model read it, which a correction is kept under
  dismissed: boolean; // a correction says that it is not to be marked
}

export async function flaggedPassages(
  text: string,
  verdict: Verdict,
  { labels: labelTable, flagOn }: Engine,
  settings: Settings,
  check: (texts: string[]) => Promise<Verdict[]>,
): Promise<FlaggedPassage[]> {
  const wanted = (label: Label) => isWanted(label, labelTable, settings);
  const mostSpecific = (labels: Label[]) =>
    Object.keys(labelTable).filter(
      (label) => labels.includes(label) && !labels.some((l) => labelTable[l]?.parent === label),
    );
  const nonFlagging = verdict.labels.filter((l) => wanted(l) && !isFlagging(l, labelTable, flagOn));
  if (!verdict.spans.length && !nonFlagging.length) return [];

  const units = Array.from(text.matchAll(/[^]/gu), ({ index }) => index);
  const unit = (point: number) => units[point] ?? text.length;
  const textOf = ({ start, end }: Words) => text.slice(unit(start), unit(end));

  const spans: Span[] = verdict.spans.flatMap((span) => {
    const labels = mostSpecific(span.labels).filter(wanted);
    return labels.length ? [{ ...span, labels }] : [];
  });
  if (nonFlagging.length) {
    // These labels have no spans, so the other sentences are checked one by one.
    const sentences = Array.from(splitSentences(text), ([start, end]) => ({ start, end })).filter(
      ({ start, end }) => !spans.some((span) => span.start < end && start < span.end),
    );
    const verdicts = await check(sentences.map(textOf));
    sentences.forEach((sentence, index) => {
      const labels = mostSpecific(verdicts[index]?.labels ?? []).filter((l) =>
        nonFlagging.includes(l),
      );
      if (labels.length) spans.push({ ...sentence, labels });
    });
    spans.sort((first, second) => first.start - second.start);
  }

  // A verdict's severity is that of its worst passage, so each of several is checked alone.
  const verdicts = spans.length > 1 ? await check(spans.map(textOf)) : [verdict];
  const corrections = await getCorrections(spans.map(textOf));
  return spans.map((span, index) => {
    const answer = corrections[index]?.answer; // the user's correction overrides the model
    const dismissed = answer !== undefined && (answer === "harmless" || !wanted(answer));
    const { severity, model } = verdicts[index] ?? verdict;
    const [start, end] = [unit(span.start), unit(span.end)];
    const words = (span.words ?? []).map((run) => ({
      start: unit(run.start) - start,
      end: unit(run.end) - start,
    }));
    const [labels, groups] = [answer ? [answer] : span.labels, span.groups ?? []];
    const checked = textOf(span);
    const found = { labels, words, groups, severity, model, labelTable, dismissed };
    return { start, end, text: checked, checked, ...found };
  });
}
