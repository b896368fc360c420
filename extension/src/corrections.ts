/** What the user said was wrong. It is kept in the extension's own database, and never sent. */

import { clear, createStore, del, getMany, set, values } from "idb-keyval";
import Papa from "papaparse";
import type { Label } from "@/detect/verdict";

export type Answer = Label | "harmless";

export interface Correction {
  text: string;
  flaggedAs: Label[];
  answer: Answer;
  site: string;
  model: string;
  time: string;
}

const store = createStore("biasly", "corrections");

export const keepCorrection = (correction: Correction) => set(correction.text, correction, store);
export const dropCorrection = (text: string) => del(text, store);
export const dropCorrections = () => clear(store);
export const correctionsOf = (texts: string[]) => getMany<Correction | undefined>(texts, store);

export async function allCorrections(): Promise<Correction[]> {
  const corrections = await values<Correction>(store);
  return corrections.sort((first, second) => first.time.localeCompare(second.time));
}

export function asCsv(corrections: Correction[]): string {
  const table = {
    fields: ["text", "correction", "flagged_as", "site", "model", "time"],
    data: corrections.map(({ text, answer, flaggedAs, site, model, time }) => [
      text,
      answer,
      flaggedAs.join(" "),
      site,
      model,
      time,
    ]),
  };
  // The library's own pattern passes a formula that runs over several lines.
  const csv = Papa.unparse(table, { escapeFormulae: /^[=+\-@\t\r]/ });
  return `${Papa.BYTE_ORDER_MARK}${csv}\r\n`; // without the mark, Excel misreads UTF-8
}
