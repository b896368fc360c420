export const LABELS = ["racism", "sexism", "hate", "toxicity"] as const;
export type Label = (typeof LABELS)[number];
export type Thresholds = Partial<Record<Label, number>>;
export type Scores = Partial<Record<Label, number | null>>;

/** Offsets count code points. */
export interface Words {
  start: number;
  end: number;
}

export interface Span extends Words {
  labels: Label[];
  // An older server, or a model that cannot explain, gives neither.
  words?: Words[] | null;
  groups?: string[] | null;
}

/** The part of `biasly serve`'s verdict that the extension uses. */
export interface Verdict {
  labels: Label[];
  scores: Scores;
  severity: number | null;
  spans: Span[];
  model: string;
}

export function labelsOf(scores: Scores, thresholds: Thresholds): Label[] {
  const reached = (label: Label) => (scores[label] ?? -1) >= (thresholds[label] ?? Infinity);
  return LABELS.filter(
    (label) => reached(label) || (label === "hate" && (reached("racism") || reached("sexism"))),
  );
}
