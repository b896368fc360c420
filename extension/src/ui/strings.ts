import type { Label, LabelTable } from "@/detect/labels";
import type { FlaggedPassage } from "@/engine/passages";
import type { Status } from "@/status";
import labelWording from "./label-wording.json";

const LIST = new Intl.ListFormat("en");
const SEVERITIES = ["slight", "rudeness", "stereotype", "derogation", "dehumanisation", "threat"];

/** A label is described by its name and meaning, unless label-wording.json has better phrases. */
export function wording(label: Label, table: LabelTable = {}) {
  const [name, meaning] = [label.replaceAll("_", " "), table[label]?.meaning ?? ""];
  const title = name.charAt(0).toUpperCase() + name.slice(1);
  const phrases = (labelWording as Record<Label, object>)[label];
  return { title, hint: meaning, adjective: name, reason: meaning, ...phrases };
}

export const adjectives = (labels: Label[]) =>
  LIST.format(labels.map((label) => wording(label).adjective));

export function reasons({ labels, labelTable, groups }: FlaggedPassage): string {
  const sentences = labels.map((label) => wording(label, labelTable).reason);
  if (groups.length) sentences.push(`It seems aimed at ${LIST.format(groups)}.`);
  return sentences.join(" ");
}

export function quotedWords({ text, words }: FlaggedPassage): string {
  return words.map(({ start, end }) => `“${text.slice(start, end)}”`).join(", ");
}

export function describeSeverity(severity: number | null): string {
  if (severity === null) return "";
  return `Severity ${severity.toFixed(1)} of 5 (${SEVERITIES[Math.round(severity)] ?? ""}).`;
}

export function pluralise(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function summarise(status: Status | null): { headline: string; detail: string } {
  if (!status) {
    const detail =
      "Reload it if it was open before Biasly was. A browser's own pages cannot be read.";
    return { headline: "This page is not checked", detail };
  }
  const { paused, failure, found, waiting, tooLong } = status;
  const soFar = found ? ` ${pluralise(found, "passage")} flagged so far.` : "";
  if (paused) return { headline: "Paused", detail: "Nothing here is checked." };
  if (failure) return { headline: "Checking has stopped", detail: failure + soFar };
  if (status.nothingWanted) {
    return { headline: "Nothing to look for", detail: "Tick a label in the options." };
  }
  if (!status.reading && !tooLong) {
    return { headline: "Hiding is off", detail: "Only what you write is checked." };
  }
  if (tooLong) {
    const detail = `${pluralise(tooLong, "block")} of text had over 200,000 characters.${soFar}`;
    return { headline: "Part of this page is not checked", detail };
  }
  const detail = waiting ? `${pluralise(waiting, "text")} still to check.` : "";
  if (found) return { headline: `${pluralise(found, "passage")} flagged`, detail };
  return { headline: waiting ? "Checking…" : "Nothing flagged", detail };
}
