import type { Label, LabelTable, Thresholds } from "@/detect/labels";
import type { Verdict } from "@/detect/verdict";

/** Scores texts, on this device or through a server. Its error messages are shown to the user. */
export interface Engine {
  model: string;
  labels: LabelTable;
  flagOn: Label[]; // the labels whose passages come as spans
  thresholds: Thresholds;
  check(texts: string[], thresholds: Thresholds, urgent: boolean): Promise<Verdict[]>;
}
