import type { Label } from "./labels";

/** A range of text. In a verdict, offsets count code points. */
export interface Words {
  start: number;
  end: number;
}

export interface Span extends Words {
  labels: Label[];
  // A model that cannot explain its scores gives neither of these.
  words?: Words[] | null;
  groups?: string[] | null;
}

/** The part of `biasly serve`'s verdict that the extension uses. */
export interface Verdict {
  labels: Label[];
  scores: Record<Label, number | null>;
  severity: number | null;
  spans: Span[];
  model: string;
}
