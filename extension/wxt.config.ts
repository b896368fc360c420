import { resolve } from "node:path";
import { getLicenseFileText } from "generate-license-file";
import { defaultClientConditions } from "vite";
import { defineConfig } from "wxt";

const MODEL = resolve("..", process.env.MODEL ?? "src/biasly/models/default");
const RUNTIME = resolve("node_modules/onnxruntime-web/dist");

const copies = (from: string, to: string, names: string[]) =>
  names.map((name) => ({ absoluteSrc: resolve(from, name), relativeDest: `${to}/${name}` }));

export default defineConfig({
  srcDir: "src",
  outDir: ".",
  outDirTemplate: "dist",
  imports: false,
  zip: { artifactTemplate: "biasly-extension.zip" },
  manifest: {
    name: "Biasly",
    description: "Hides racist and sexist text as you read, and points it out as you write.",
    minimum_chrome_version: "134",
    permissions: ["storage", "offscreen"],
    host_permissions: ["http://*/*", "https://*/*"],
    content_security_policy: {
      extension_pages: "script-src 'self' 'wasm-unsafe-eval'; object-src 'none'",
    },
    // WebAssembly gets threads only in an isolated page.
    cross_origin_embedder_policy: { value: "require-corp" },
    cross_origin_opener_policy: { value: "same-origin" },
  },
  vite: () => ({
    resolve: { conditions: ["onnxruntime-web-use-extern-wasm", ...defaultClientConditions] },
    worker: { format: "es" },
  }),
  hooks: {
    async "build:publicAssets"(_, assets) {
      assets.push(
        { contents: await getLicenseFileText("package.json"), relativeDest: "NOTICES.txt" },
        ...copies("..", ".", ["LICENSE"]),
        ...copies(MODEL, "model", ["config.json", "model.onnx", "tokenizer.json", "README.md"]),
        ...copies(RUNTIME, "runtime", [
          "ort-wasm-simd-threaded.mjs",
          "ort-wasm-simd-threaded.wasm",
        ]),
      );
    },
  },
});
