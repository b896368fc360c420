import {
  DEFAULT_FLAG_ON,
  type Label,
  type LabelTable,
  scoredLabels,
  type Thresholds,
} from "@/detect/labels";
import { splitSentences } from "@/detect/sentences";
import type { Verdict, Words } from "@/detect/verdict";
import type { Engine } from "./engine";

const TIMEOUT_MS = { settings: 8_000, check: 20_000 };
const MAX_REQUEST_BYTES = 32_000; // so that a slow server still answers in time

interface ServerSettings {
  model: string;
  labels?: LabelTable;
  flag_on?: Label[];
  thresholds: Thresholds;
  max_texts: number;
  max_body_bytes: number;
}

type Reply<Body> = (Partial<Body> & { error?: { message?: string } }) | null;

export async function openServer(address: string, key: string): Promise<Engine> {
  async function request<Body extends object>(
    route: keyof typeof TIMEOUT_MS,
    field: keyof Body,
    body?: object,
  ) {
    const response = await fetch(`${address}/v1/${route}`, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
      body: body && JSON.stringify(body),
      credentials: "omit",
      redirect: "error", // the user's text must go to no other address
      signal: AbortSignal.timeout(TIMEOUT_MS[route]),
    }).catch((cause: unknown) => {
      const message = `${address} does not answer. Start the server, or check its address.`;
      throw new Error(message, { cause });
    });
    if (response.status === 401) {
      throw new Error(`${address} refused the key. Enter the right one in the options.`);
    }
    const json = (await response.json().catch(() => null)) as Reply<Body>;
    if (response.ok && json?.[field] !== undefined) return json as Body;
    if (response.status !== 404 && json?.error?.message) {
      throw new Error(`${address} says: ${json.error.message}`);
    }
    throw new Error(`${address} does not answer as a Biasly server does. Check the address.`);
  }

  const settings = await request<ServerSettings>("settings", "thresholds");
  return {
    model: settings.model,
    labels: scoredLabels(Object.keys(settings.thresholds), settings.labels),
    flagOn: settings.flag_on ?? DEFAULT_FLAG_ON,
    thresholds: settings.thresholds,
    async check(all, thresholds) {
      const body = (texts: string[]) => ({ texts, thresholds, markup: "none" });
      const room = Math.min(settings.max_body_bytes, MAX_REQUEST_BYTES) - sizeOf(body([]));
      const parts = all.map((text) => split(text.toWellFormed(), room));
      const verdicts: Verdict[] = [];
      for (const texts of batches(parts.flat(), settings.max_texts, room)) {
        const reply = await request<{ results: Verdict[] }>("check", "results", body(texts));
        verdicts.push(...reply.results);
      }
      return parts.flatMap((texts) => join(texts, verdicts.splice(0, texts.length)));
    },
  };
}

/** The bytes that a value takes in a JSON list. */
const sizeOf = (value: unknown) => new Blob([JSON.stringify(value), ","]).size;

function* batches(texts: string[], maxTexts: number, room: number) {
  let batch: string[] = [];
  let bytes = 0;
  for (const text of texts) {
    const size = sizeOf(text);
    if (batch.length && (batch.length >= maxTexts || bytes + size > room)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(text);
    bytes += size;
  }
  if (batch.length) yield batch;
}

/** Halves a text, between sentences if it can, until each part fits in a request. */
function split(text: string, room: number): string[] {
  if (room <= 0 || sizeOf(text) <= room) return [text];
  const points = Array.from(text);
  if (points.length < 2) return [text];
  const middle = points.length >> 1;
  const starts = Array.from(splitSentences(text), ([start]) => start).slice(1);
  const cut = starts.find((start) => start >= middle) ?? starts.at(-1) ?? middle;
  return [points.slice(0, cut), points.slice(cut)].flatMap((half) => split(half.join(""), room));
}

/** The verdict on a whole text from those on its parts, or none if any is missing. */
function join(parts: string[], verdicts: Verdict[]): Verdict[] {
  if (verdicts.length < parts.length) return [];
  let offset = 0;
  const shift = <Range extends Words>(range: Range) => {
    return { ...range, start: range.start + offset, end: range.end + offset };
  };
  const spans = verdicts.flatMap((verdict, index) => {
    const shifted = verdict.spans.map((span) => ({
      ...shift(span),
      words: span.words?.map(shift),
    }));
    offset += Array.from(parts[index] ?? "").length;
    return shifted;
  });
  const worst = verdicts.reduce((a, b) => ((b.severity ?? 0) > (a.severity ?? 0) ? b : a));
  return [{ ...worst, labels: [...new Set(verdicts.flatMap(({ labels }) => labels))], spans }];
}
