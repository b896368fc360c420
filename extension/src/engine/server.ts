import type { Thresholds, Verdict } from "@/detect/verdict";
import type { Engine } from "./engine";

const TIMEOUT_MS = 20_000;
const BYTES_AROUND_TEXTS = 256;

interface Description {
  model: string;
  thresholds: Thresholds;
  max_texts: number;
  max_body_bytes: number;
}

interface Refusal {
  error?: { message?: string };
}

export async function openServer(address: string, key: string): Promise<Engine> {
  async function call<Answer extends object>(route: string, field: keyof Answer, body?: object) {
    const response = await fetch(`${address}/v1/${route}`, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", Authorization: `Bearer ${key}` },
      body: body && JSON.stringify(body),
      credentials: "omit",
      redirect: "error", // what the user reads goes to the address they gave, and no other
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((cause: unknown) => {
      throw new Error(`${address} does not answer. Start the server, or check its address.`, {
        cause,
      });
    });
    if (response.status === 401) {
      throw new Error(`${address} refused the key. Enter the right one in the options.`);
    }
    const answer = (await response.json().catch(() => null)) as (Partial<Answer> & Refusal) | null;
    if (response.ok && answer?.[field] !== undefined) return answer as Answer;
    if (response.status !== 404 && answer?.error?.message) {
      throw new Error(`${address} says: ${answer.error.message}`);
    }
    throw new Error(`${address} does not answer as a Biasly server does. Check the address.`);
  }

  const description = await call<Description>("settings", "thresholds");
  return {
    model: description.model,
    thresholds: description.thresholds,
    async judge(all, thresholds) {
      const verdicts: Verdict[] = [];
      for (const texts of withinLimits(all, description)) {
        const body = { texts, thresholds, markup: "none" };
        verdicts.push(...(await call<{ results: Verdict[] }>("check", "results", body)).results);
      }
      return verdicts;
    },
  };
}

function* withinLimits(texts: string[], limits: Description): Generator<string[]> {
  let batch: string[] = [];
  let bytes = BYTES_AROUND_TEXTS;
  for (const text of texts) {
    const size = new Blob([JSON.stringify(text), ","]).size;
    if (
      batch.length >= limits.max_texts ||
      (batch.length && bytes + size > limits.max_body_bytes)
    ) {
      yield batch;
      [batch, bytes] = [[], BYTES_AROUND_TEXTS];
    }
    batch.push(text.toWellFormed());
    bytes += size;
  }
  if (batch.length) yield batch;
}
