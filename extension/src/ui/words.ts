import type { Label } from "@/detect/verdict";
import type { Finding } from "@/engine/findings";
import type { Status } from "@/status";

const ADJECTIVES: Record<Label, string> = {
  racism: "racist",
  sexism: "sexist",
  hate: "hateful",
  toxicity: "rude",
};
const WHY: Record<Label, string> = {
  racism: "It seems to put people down for their race, origin or religion.",
  sexism: "It seems to put people down for their sex or gender.",
  hate: "It seems to attack people for who they are.",
  toxicity: "It may come across as an insult.",
};
const SEVERITIES = ["slight", "rudeness", "stereotype", "derogation", "dehumanisation", "threat"];

export const adjectives = (labels: Label[]) => labels.map((name) => ADJECTIVES[name]).join(" and ");

export function why({ labels, groups }: Finding): string {
  const aim = groups.length
    ? [`It seems aimed at ${new Intl.ListFormat("en").format(groups)}.`]
    : [];
  return [...labels.map((name) => WHY[name]), ...aim].join(" ");
}

export function quotedWords({ text, words }: Finding): string {
  return words.map(({ start, end }) => `“${text.slice(start, end)}”`).join(", ");
}

export function severityWords(severity: number): string {
  return `Severity ${severity.toFixed(1)} of 5 (${SEVERITIES[Math.round(severity)] ?? ""})`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function summarise(status: Status | null): { headline: string; detail: string } {
  if (!status) {
    const detail = "Reload it if it was open before Biasly was. Chrome's own pages cannot be read.";
    return { headline: "This page is not checked", detail };
  }
  const { paused, failure, found, waiting, tooLong } = status;
  const sofar = found ? ` ${counted(found, "passage")} flagged so far.` : "";
  if (paused) return { headline: "Paused", detail: "Nothing here is checked." };
  if (failure) return { headline: "Checking has stopped", detail: failure + sofar };
  if (!status.reading && !tooLong) {
    return { headline: "Hiding is off", detail: "Only what you write is checked." };
  }
  if (tooLong) {
    const detail = `${counted(tooLong, "block")} of text had over 200,000 characters.${sofar}`;
    return { headline: "Part of this page is not checked", detail };
  }
  const detail = waiting ? `${counted(waiting, "text")} still to check.` : "";
  if (found) return { headline: `${counted(found, "passage")} flagged`, detail };
  return { headline: waiting ? "Checking…" : "Nothing flagged", detail };
}
