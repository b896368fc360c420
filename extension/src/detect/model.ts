/** Opens a model folder, which docs/model-folder.md describes. */

import { Tokenizer } from "@huggingface/tokenizers";
import { InferenceSession, Tensor } from "onnxruntime-web/wasm";
import defaults from "../../../src/biasly/detect/defaults.json";
import { type LabelTable, scoredLabels, type Thresholds } from "./labels";
import { BOUNDARIES, type Rule } from "./sentences";

const FORMAT = 2;
const BOUNDS = "plain_below"; // an optional input of a graph with early exits
const NAME_TAG = 0x42;

export interface PassageScores {
  scores: Record<string, number>; // by head
  tokens: number[]; // from a model that explains: the weight of each token
  groups: number[]; // and the probability that each group is a target
}

interface Config {
  format: number;
  id: string;
  heads: string[];
  labels?: LabelTable;
  thresholds: Thresholds;
  window: { tokens: number; prefix: number[]; suffix: number[]; separator?: number | null };
  sentence_rule: Rule;
  preparation?: string[];
  rereading?: Partial<typeof defaults.rereading>;
  explaining?: { groups: string[]; word_threshold: number; group_threshold: number };
  exits?: Record<string, number[]>;
  exit_thresholds?: Thresholds;
  sha256: Record<string, string>;
}

export type Model = Awaited<ReturnType<typeof openModel>>;

export async function openModel(readFile: (name: string) => Promise<Uint8Array<ArrayBuffer>>) {
  const config = parse(await readFile("config.json")) as Config;
  if (config.format > FORMAT || !(config.sentence_rule in BOUNDARIES)) {
    throw new Error("it is for a newer Biasly");
  }
  if (config.preparation?.length) throw new Error("it needs Python to prepare its text");
  async function readVerified(name: string) {
    const bytes = await readFile(name);
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
    const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (hex !== config.sha256[name]) throw new Error(`${name} does not match its checksum`);
    return bytes;
  }
  const [session, tokenizer] = await Promise.all([
    readVerified("model.onnx").then((graph) => {
      if (config.exits) makeBoundsRequired(graph);
      return InferenceSession.create(graph, { enableMemPattern: false, logSeverityLevel: 3 });
    }),
    readVerified("tokenizer.json").then(openTokenizer),
  ]);
  const { tokens, prefix, suffix, separator = null } = config.window;
  return {
    ...config,
    labels: scoredLabels(config.heads, config.labels),
    rereading: { ...defaults.rereading, ...config.rereading },
    capacity: tokens - prefix.length - suffix.length,
    separator, // it ends each sentence, for a model that scores them in one pass
    encode: (sentence: string) => tokenizer.encode(sentence, { add_special_tokens: false }).ids,
    /**
     * The scores of each sentence or, from a model with no separator, of the whole window. The
     * thresholds decide whether the window may take an early exit.
     */
    async score(window: number[], thresholds: Thresholds): Promise<PassageScores[]> {
      const ids = BigInt64Array.from([...prefix, ...window, ...suffix], BigInt);
      const shape = [1, ids.length];
      const outputs = await session.run({
        input_ids: new Tensor(ids, shape),
        attention_mask: new Tensor(new BigInt64Array(ids.length).fill(1n), shape),
        ...(config.exits && { [BOUNDS]: exitBounds(config, thresholds) }),
      });
      const values = (name: string, from: number, to: number) =>
        Array.from((outputs[name]?.data as Float32Array | undefined)?.subarray(from, to) ?? []);
      const groups = config.explaining?.groups.length ?? 0;
      const ends = window.flatMap((token, index) => (token === separator ? [index + 1] : []));
      return (ends.length ? ends : [window.length]).map((end, index) => {
        const row = separator === null ? 0 : prefix.length + end - 1;
        const rounded = (head: string) => Number(values(head, row, row + 1)[0]?.toFixed(4));
        return {
          scores: Object.fromEntries(config.heads.map((head) => [head, rounded(head)])),
          tokens: values("words", prefix.length + (ends[index - 1] ?? 0), prefix.length + end),
          groups: values("groups", row * groups, (row + 1) * groups),
        };
      });
    },
  };
}

/** BERT puts spaces round Chinese characters, but this library misses those above U+FFFF. */
function openTokenizer(spec: Uint8Array): Tokenizer {
  const Regex = "[\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]";
  const spacing = { type: "Replace", pattern: { Regex }, content: " $& " };
  const withSpacing = (_: string, step: { handle_chinese_chars?: boolean } | null) =>
    step?.handle_chinese_chars ? { type: "Sequence", normalizers: [spacing, step] } : step;
  // Only the normaliser is revived, since visiting every entry of the vocabulary is slow.
  const parts = parse(spec) as { normalizer?: object | null };
  parts.normalizer = JSON.parse(JSON.stringify(parts.normalizer ?? null), withSpacing) as object;
  return new Tokenizer(parts, {});
}

/**
 * onnxruntime-web refuses a value for an input that has a default. Renaming the default, in our
 * copy of the graph, leaves an ordinary input.
 */
function makeBoundsRequired(graph: Uint8Array): void {
  // The name field of an ONNX tensor: its protobuf tag, its length and its text.
  const field = [NAME_TAG, BOUNDS.length, ...new TextEncoder().encode(BOUNDS)];
  const isAt = (at: number) => field.every((byte, i) => graph[at + i] === byte);
  let start = graph.lastIndexOf(NAME_TAG);
  while (start > 0 && !isAt(start)) start = graph.lastIndexOf(NAME_TAG, start - 1);
  if (start <= 0) throw new Error(`its graph has no ${BOUNDS}`);
  graph[start + 2] = "_".charCodeAt(0);
}

/** The exits were fitted for certain thresholds. Below any of them, bounds of zero close them. */
function exitBounds(config: Config, thresholds: Thresholds): Tensor {
  const bounds = Object.values(config.exits ?? {});
  const closed = Object.entries(config.exit_thresholds ?? config.thresholds).some(
    ([label, fitted]) => (thresholds[label] ?? fitted) < fitted,
  );
  const values = Float32Array.from(bounds.flat(), (bound) => (closed ? 0 : bound));
  return new Tensor(values, [bounds.length, values.length / bounds.length]);
}

function parse(bytes: Uint8Array) {
  return JSON.parse(new TextDecoder().decode(bytes)) as object;
}
