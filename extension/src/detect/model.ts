/** Opens a model folder, which docs/model-folder.md describes. */

import { Tokenizer } from "@huggingface/tokenizers";
import { InferenceSession, Tensor } from "onnxruntime-web/wasm";
import { RULE } from "./sentences";
import type { Label, Thresholds } from "./verdict";

const FORMAT = 1;
const BOUNDS = "plain_below"; // an optional input of a graph with early exits

export type Head = Label | "severity" | "confidence";
export type Reading = Partial<Record<Head, number>> & { tokens?: number[]; groups?: number[] };

export interface Explaining {
  groups: string[];
  word_threshold: number;
  group_threshold: number;
}

interface Config {
  format: number;
  id: string;
  heads: Head[];
  thresholds: Thresholds;
  window: { tokens: number; prefix: number[]; suffix: number[] };
  sentence_rule: string;
  preparation?: string[];
  explaining?: Explaining;
  exits?: Record<string, number[]>;
  exit_thresholds?: Thresholds;
  sha256: Record<string, string>;
}

export interface Model {
  id: string;
  thresholds: Thresholds;
  explaining?: Explaining;
  room: number;
  encode: (sentence: string) => number[];
  /** The thresholds decide whether the window may take an early exit. */
  read: (tokens: number[], thresholds: Thresholds) => Promise<Reading>;
}

export async function openModel(
  readFile: (name: string) => Promise<Uint8Array<ArrayBuffer>>,
): Promise<Model> {
  const config = parse(await readFile("config.json")) as Config;
  if (config.format > FORMAT || config.sentence_rule !== RULE) {
    throw new Error("it is for a newer Biasly");
  }
  if (config.preparation?.length) throw new Error("it needs Python to prepare its text");
  async function readWhole(name: string) {
    const bytes = await readFile(name);
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
    const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (hex !== config.sha256[name]) throw new Error(`${name} does not match its checksum`);
    return bytes;
  }
  const [session, tokenizer] = await Promise.all([
    readWhole("model.onnx").then((graph) => {
      if (config.exits) makeBoundsRequired(graph);
      return InferenceSession.create(graph, { enableMemPattern: false, logSeverityLevel: 3 });
    }),
    readWhole("tokenizer.json").then((spec) => new Tokenizer(parse(spec), {})),
  ]);
  const { tokens, prefix, suffix } = config.window;
  return {
    id: config.id,
    thresholds: config.thresholds,
    explaining: config.explaining,
    room: tokens - prefix.length - suffix.length,
    encode: (sentence) => tokenizer.encode(sentence, { add_special_tokens: false }).ids,
    async read(passage, thresholds) {
      const ids = BigInt64Array.from([...prefix, ...passage, ...suffix], BigInt);
      const shape = [1, ids.length];
      const outputs = await session.run({
        input_ids: new Tensor(ids, shape),
        attention_mask: new Tensor(new BigInt64Array(ids.length).fill(1n), shape),
        ...(config.exits && { [BOUNDS]: exitBounds(config, thresholds) }),
      });
      const rounded = (head: Head) => Number(Number(outputs[head]?.data[0]).toFixed(4));
      const all = (name: string) => Array.from((outputs[name]?.data ?? []) as Float32Array);
      return {
        ...Object.fromEntries(config.heads.map((head) => [head, rounded(head)])),
        tokens: all("words").slice(prefix.length),
        groups: all("groups"),
      };
    },
  };
}

/**
 * onnxruntime-web refuses a value for an input that has a default. Renaming the default, in our
 * copy of the graph, leaves an ordinary input.
 */
function makeBoundsRequired(graph: Uint8Array): void {
  // The name field of an ONNX tensor: its protobuf tag, its length and its text.
  const field = [0x42, BOUNDS.length, ...new TextEncoder().encode(BOUNDS)];
  const start = graph.findLastIndex((_, at) => field.every((byte, i) => graph[at + i] === byte));
  if (start < 0) throw new Error(`its graph has no ${BOUNDS}`);
  graph[start + 2] = "_".charCodeAt(0);
}

/** The exits were tuned for certain thresholds. Below any of them, bounds of zero close them. */
function exitBounds(config: Config, thresholds: Thresholds): Tensor {
  const bounds = Object.values(config.exits ?? {});
  const closed = Object.entries(config.exit_thresholds ?? config.thresholds).some(
    ([label, tuned]) => (thresholds[label as Label] ?? tuned) < tuned,
  );
  const values = Float32Array.from(bounds.flat(), (bound) => (closed ? 0 : bound));
  return new Tensor(values, [bounds.length, values.length / bounds.length]);
}

function parse(bytes: Uint8Array) {
  return JSON.parse(new TextDecoder().decode(bytes)) as object;
}
