/** Which passages of a text the user's choices single out. */

import { splitSentences } from "@/detect/sentences";
import type { Label, Span, Verdict, Words } from "@/detect/verdict";

/** Offsets count UTF-16 units, as the page does. */
export interface Finding {
  start: number;
  end: number;
  text: string;
  labels: Label[];
  words: Words[]; // within `text`
  groups: string[];
  severity: number | null;
  model: string;
}

type Judge = (texts: string[]) => Promise<Verdict[]>;

export async function findingsOf(
  text: string,
  verdict: Verdict,
  chosen: Label[],
  judge: Judge,
): Promise<Finding[]> {
  const wantsToxic = chosen.includes("toxicity") && verdict.labels.includes("toxicity");
  if (!verdict.spans.length && !wantsToxic) return [];
  const points = Array.from(text);
  const textOf = (start: number, end: number) => points.slice(start, end).join("");

  let spans = verdict.spans
    .map((span) => ({ ...span, labels: reasons(span.labels, chosen) }))
    .filter((span) => span.labels.length);
  if (wantsToxic) spans = await withToxic(spans, text, textOf, judge);

  // A verdict's severity is that of its gravest passage, so several are each asked about alone.
  const passages = spans.map((span) => textOf(span.start, span.end));
  const verdicts = spans.length > 1 ? await judge(passages) : [verdict];
  let [point, unit] = [0, 0];
  return spans.map((span, index) => {
    const passage = passages[index] ?? "";
    const start = unit + textOf(point, span.start).length;
    [point, unit] = [span.end, start + passage.length];
    const { severity, model } = verdicts[index] ?? verdict;
    const within = (offset: number) => textOf(span.start, offset).length;
    const words = (span.words ?? []).map((run) => ({
      start: within(run.start),
      end: within(run.end),
    }));
    const { labels, groups } = span;
    return {
      start,
      end: unit,
      text: passage,
      labels,
      words,
      groups: groups ?? [],
      severity,
      model,
    };
  });
}

/** The most exact of a passage's labels, as far as the user chose them. */
function reasons(labels: Label[], chosen: Label[]): Label[] {
  const exact = labels.filter((label) => label === "racism" || label === "sexism");
  return (exact.length ? exact : (["hate"] as const)).filter((label) => chosen.includes(label));
}

/** Verdicts give spans for hate alone, so insults are looked for sentence by sentence. */
async function withToxic(
  spans: Span[],
  text: string,
  textOf: (start: number, end: number) => string,
  judge: Judge,
): Promise<Span[]> {
  const sentences = [...splitSentences(text)].filter(
    ([start, end]) => !spans.some((span) => span.start < end && start < span.end),
  );
  const verdicts = await judge(sentences.map(([start, end]) => textOf(start, end)));
  const toxic = sentences
    .filter((_, index) => verdicts[index]?.labels.includes("toxicity"))
    .map(([start, end]): Span => ({ start, end, labels: ["toxicity"] }));
  return [...spans, ...toxic].sort((first, second) => first.start - second.start);
}
