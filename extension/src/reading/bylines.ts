/**
 * Parts a comment from the names and times on its line. A name sways the model, and a time would
 * make the same comment a new text every minute.
 */

import type { Words } from "@/detect/verdict";
import type { FlaggedPassage } from "@/engine/passages";
import type { Prose } from "@/page/prose";

const MAX_LABEL_LENGTH = 40;
// Two letters, or one character that can be a word by itself.
const WORTH_CHECKING = /\p{L}[^]*\p{L}|[\p{Extended_Pictographic}\p{sc=Han}\p{sc=Hangul}]/u;

const CLOCK = String.raw`\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?`;
const DATE = String.raw`\d{1,4}[-/.]\d\d?[-/.]\d{1,4}`;
const UNIT = "(?:sec|second|min|minute|hr|hour|day|week|month|year)s?|mo|[smhdwy]";
const AGO = String.raw`(?:about )?(?:\d{1,3} ?|an? )(?:${UNIT})\.? ago|just now`;
const STAMP = `(?:(?:${DATE}|today|yesterday),? (?:at )?)?${CLOCK}|${DATE}|${AGO}`;
const WHOLE_TIME = new RegExp(
  String.raw`^[\s·•([]*(?:(?:posted|edited) )?(?:${STAMP}|\d{1,3} ?(?:${UNIT})|yesterday)[\s.)\]]*$`,
  "i",
);
const TIME_AT_EDGE = new RegExp(
  String.raw`^ ?[[(]?(?:${STAMP})[\])]?(?= )|(?:(?<=[.!?…] )|[·•|–—([] ?|- )(?:${STAMP})[\])]? ?$`,
  "gim",
);
const TIME_HINT = /(?:^|[^a-z])(?:time(?:stamp|ago)?|date(?:time)?|ago)(?:$|[^a-z])/i;
const NAME_HINT = /author|(?:user|nick|screen|display).?name|sender|byline|\b(?:name|nick|user)\b/i;
const HINTS = ["class", "itemprop", "rel", "data-testid"];
const SEPARATORS = /[\s:：·•|>)\]–—-]{0,100}/y;
const TYPED_NAME = /<[^\s<>]{1,30}>(?=\s)|[^\s:：]{1,30}(?: [^\s:：]{1,30}){0,2}(?=:\s|：)/y;

/** A text to check, and where it begins in the block. */
export interface Reading {
  text: string;
  at: number;
}

type Label = Words & { node: Node };

/**
 * The comment alone, then its authors' names alone. What only looks like a name may be the subject
 * of the sentence, so a last reading keeps it.
 */
export function readingsOf(prose: Prose, container: Node): Reading[] {
  const { text } = prose;
  const labels = labelsIn(prose, container);
  const timeless = blank(text, [
    ...labels.filter(({ node, start, end }) => isTime(node, text.slice(start, end))),
    ...Array.from(text.matchAll(TIME_AT_EDGE), ({ index, 0: time }) => ({
      start: index,
      end: index + time.length,
    })),
  ]);
  const labelAt = new Map(labels.map((label) => [skip(text, label.start), label]));
  const names = [...text.matchAll(/\S.*/g)].flatMap(({ index, 0: line }) => {
    const start = skip(timeless, index);
    const name = start < index + line.length && nameAt(timeless, start, labelAt);
    return name && name.end < index + line.length ? [{ ...name, start: index }] : [];
  });
  const certain = names.filter((name) => name.isCertain);
  const others = [{ end: 0 }, ...certain].map(({ end }, index) => ({
    start: end,
    end: certain[index]?.start ?? text.length,
  }));
  return [
    blank(timeless, names),
    certain.length ? blank(timeless, others) : "",
    certain.length < names.length ? blank(timeless, certain) : "",
  ]
    .filter((reading) => WORTH_CHECKING.test(reading))
    .map((reading) => ({ text: reading.trim(), at: reading.search(/\S/) }));
}

/** The passages of all the readings. Where they overlap, the earlier reading's is kept. */
export function joinReadings(text: string, readings: Reading[], found: FlaggedPassage[][]) {
  const joined: FlaggedPassage[] = [];
  readings.forEach(({ at }, index) => {
    const earlier = [...joined];
    for (const passage of found[index] ?? []) {
      const [start, end] = [passage.start + at, passage.end + at];
      if (earlier.some((other) => other.start < end && start < other.end)) continue;
      // A passage of several lines has the page's bylines between them.
      joined.push({ ...passage, start, end, text: text.slice(start, end) });
    }
  });
  return joined.sort((first, second) => first.start - second.start);
}

/** The short text nodes and inline elements of a block, with the outer ones last. */
function labelsIn({ segments }: Prose, container: Node): Label[] {
  const labels = new Map<Node, Label>();
  for (const segment of segments) {
    const end = segment.at + segment.end - segment.start;
    for (let node: Node | null = segment.node; node && node !== container; node = node.parentNode) {
      labels.set(node, { node, start: labels.get(node)?.start ?? segment.at, end });
    }
  }
  return [...labels.values()].filter(({ start, end }) => end - start <= MAX_LABEL_LENGTH);
}

function isTime(node: Node, text: string): boolean {
  if (node instanceof HTMLTimeElement || WHOLE_TIME.test(text)) return true;
  return /\d/.test(text) && TIME_HINT.test(hintsOf(node));
}

function nameAt(text: string, start: number, labelAt: Map<number, Label>) {
  const label = labelAt.get(start);
  if (label?.node instanceof Element) {
    const end = skip(text, label.end);
    const hasColon = /[:：]\s*$/.test(text.slice(start, end));
    const isEmphasis = label.node.matches("b, strong, i, em"); // which a comment's author can add
    const isOneName = text.slice(start, label.end).trim().split(" ").length <= 3;
    if (isOneName && (NAME_HINT.test(hintsOf(label.node)) || (hasColon && !isEmphasis))) {
      return { end, isCertain: true };
    }
    if (isOneName && /^\p{Lu}/u.test(text.charAt(end))) return { end, isCertain: false };
  }
  TYPED_NAME.lastIndex = start;
  return TYPED_NAME.test(text) && { end: skip(text, TYPED_NAME.lastIndex), isCertain: false };
}

function hintsOf(node: Node): string {
  return node instanceof Element ? HINTS.map((name) => node.getAttribute(name)).join(" ") : "";
}

function skip(text: string, from: number): number {
  SEPARATORS.lastIndex = from;
  return SEPARATORS.test(text) ? SEPARATORS.lastIndex : from;
}

/** Line breaks take the place of these ranges, so that all offsets still hold. */
function blank(text: string, ranges: Words[]): string {
  if (!ranges.length) return text;
  const units = text.split("");
  for (const { start, end } of ranges) units.fill("\n", start, end);
  return units.join("");
}
