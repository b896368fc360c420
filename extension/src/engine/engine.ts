import type { Thresholds, Verdict } from "@/detect/verdict";

/** Where texts are scored: on this device, or by a server. Its errors are for the user to read. */
export interface Engine {
  model: string;
  thresholds: Thresholds;
  judge(texts: string[], thresholds: Thresholds, urgent: boolean): Promise<Verdict[]>;
}
