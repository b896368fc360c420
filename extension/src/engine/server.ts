import {
  DEFAULT_FLAG_ON,
  type Label,
  type LabelTable,
  scoredLabels,
  type Thresholds,
} from "@/detect/labels";
import type { Verdict } from "@/detect/verdict";
import type { Engine } from "./engine";

const TIMEOUT_MS = 20_000;
const ENVELOPE_BYTES = 256; // of a request, apart from its texts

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
  async function request<Body extends object>(route: string, field: keyof Body, body?: object) {
    const response = await fetch(`${address}/v1/${route}`, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
      body: body && JSON.stringify(body),
      credentials: "omit",
      redirect: "error", // the user's text must go to no other address
      signal: AbortSignal.timeout(TIMEOUT_MS),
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
      const verdicts: Verdict[] = [];
      for (const texts of batches(all, settings)) {
        const body = { texts, thresholds, markup: "none" };
        verdicts.push(...(await request<{ results: Verdict[] }>("check", "results", body)).results);
      }
      return verdicts;
    },
  };
}

function* batches(texts: string[], { max_texts, max_body_bytes }: ServerSettings) {
  let batch: string[] = [];
  let bytes = ENVELOPE_BYTES;
  for (const text of texts) {
    const size = new Blob([JSON.stringify(text), ","]).size;
    if (batch.length && (batch.length >= max_texts || bytes + size > max_body_bytes)) {
      yield batch;
      [batch, bytes] = [[], ENVELOPE_BYTES];
    }
    batch.push(text.toWellFormed());
    bytes += size;
  }
  if (batch.length) yield batch;
}
