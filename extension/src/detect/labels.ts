/** The table of labels. labels.json declares Biasly's, and a model or a server may add more. */

import builtIn from "../../../src/biasly/detect/labels.json";

export type Label = string;
export type LabelTable = Record<Label, { meaning?: string; parent?: Label | null }>;
export type Thresholds = Record<Label, number>;

export const FLAGGING_LABEL = "hate";
export const DEFAULT_FLAG_ON = [FLAGGING_LABEL, "threat"];
export const LABELS: LabelTable = builtIn;

/** The part of the table that a model scores, given the labels that it declares itself. */
export function scoredLabels(scored: string[], declared: LabelTable = {}): LabelTable {
  const entries = Object.entries({ ...LABELS, ...declared });
  return Object.fromEntries(entries.filter(([label]) => scored.includes(label)));
}

/** Whether this label flags a text and so has spans, as those in `flagOn` and their children do. */
export const isFlagging = (label: Label, table: LabelTable, flagOn = DEFAULT_FLAG_ON) =>
  flagOn.some((flagging) => flagging === label || flagging === table[label]?.parent);
