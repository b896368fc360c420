/** For a model that scores only whole windows: finds their worst sentences, as Python does. */

import { FLAGGING_LABEL } from "./labels";
import type { Model } from "./model";
import type { Passage, Scored } from "./windows";

type Flags = (passage: Passage) => Promise<boolean>;

interface Reader {
  score: (passage: Passage) => Promise<Scored[]>;
  flags: (scored: Scored[]) => boolean;
}

/** The scores that count for a window and, if they flag, the fewest sentences that explain it. */
export async function reread(
  window: Passage,
  textLength: number,
  { doubtful, plain, long_text }: Model["rereading"],
  { score, flags }: Reader,
) {
  const hate = (scored?: Scored) => scored?.scores[FLAGGING_LABEL] ?? -1;
  const counted = await score(window);
  // Harmless neighbours can dilute a sentence, so a doubtful window is scored in parts.
  if (textLength >= long_text && hate(counted[0]) >= doubtful && hate(counted[0]) < plain) {
    for (const sentence of window) {
      counted.push(...(await score([sentence])).filter((alone) => hate(alone) >= plain));
    }
  }
  const flagged: Scored[] = [];
  if (flags(counted)) {
    const passages = await narrow(window, async (passage) => flags(await score(passage)));
    for (const passage of passages) flagged.push(...(await score(passage)));
  }
  return { counted, flagged };
}

/** The sentences that are flagged alone or, if none is, a short run that is. */
async function narrow(window: Passage, flags: Flags): Promise<Passage[]> {
  const alone: Passage[] = [];
  for (const sentence of window) if (await flags([sentence])) alone.push([sentence]);
  if (alone.length) return alone;
  const pairs = window.slice(1).map((_, index) => window.slice(index, index + 2));
  const pair = await firstFlagged(pairs, flags);
  if (pair) return [pair];
  let step = Math.max(1, window.length >> 1);
  while (step) {
    const shorter = window.length - step > 2 ? [window.slice(step), window.slice(0, -step)] : [];
    const stillFlagged = await firstFlagged(shorter, flags);
    if (stillFlagged) window = stillFlagged;
    else step >>= 1;
  }
  return [window];
}

async function firstFlagged(passages: Passage[], flags: Flags) {
  for (const passage of passages) if (await flags(passage)) return passage;
}
