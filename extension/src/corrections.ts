/** The user's corrections. They are kept in the extension's IndexedDB, and never sent anywhere. */

import { clear, createStore, del, getMany, set, values } from "idb-keyval";
import type { Label } from "@/detect/labels";

export interface Correction {
  text: string;
  flaggedAs: Label[];
  answer: string; // a label, or "harmless"
  site: string;
  model: string;
  time: string;
}

const store = createStore("biasly", "corrections");

export const saveCorrection = (correction: Correction) => set(correction.text, correction, store);
export const deleteCorrection = (text: string) => del(text, store);
export const clearCorrections = () => clear(store);
export const getCorrections = (texts: string[]) => getMany<Correction | undefined>(texts, store);

export async function allCorrections(): Promise<Correction[]> {
  const corrections = await values<Correction>(store);
  return corrections.sort((first, second) => first.time.localeCompare(second.time));
}
