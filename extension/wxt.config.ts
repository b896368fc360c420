import { resolve } from "node:path";
import { getLicenseFileText } from "generate-license-file";
import { defaultClientConditions } from "vite";
import { defineConfig } from "wxt";
import { packagedName } from "./src/engine/packaged-name";

const MODEL = resolve("..", process.env.MODEL ?? "src/biasly/models/default");
const RUNTIME = resolve("node_modules/onnxruntime-web/dist");

const copies = (from: string, to: string, names: string[]) =>
  names.map((name) => ({ absoluteSrc: resolve(from, name), relativeDest: `${to}/${name}` }));

const CHROME = {
  minimum_chrome_version: "137",
  permissions: ["storage", "offscreen"],
  // WebAssembly gets threads only in an isolated page, which Firefox's extensions cannot have.
  cross_origin_embedder_policy: { value: "require-corp" },
  cross_origin_opener_policy: { value: "same-origin" },
};

const FIREFOX = {
  permissions: ["storage"],
  browser_specific_settings: {
    gecko: {
      id: "biasly@biasly",
      strict_min_version: "153.0",
      data_collection_permissions: {
        required: ["none"],
        optional: ["websiteContent", "personalCommunications"],
      },
    },
  },
};

// Firefox gets WXT's default, Manifest V2, whose background page keeps the model loaded.
export default defineConfig({
  srcDir: "src",
  outDir: ".",
  outDirTemplate: process.argv.includes("firefox") ? "dist-firefox" : "dist",
  imports: false,
  zip: {
    artifactTemplate: process.argv.includes("firefox")
      ? "biasly-firefox.zip"
      : "biasly-extension.zip",
    compressionLevel: 1, // weights hardly compress, and higher levels take much longer
    zipSources: false,
  },
  manifest: ({ browser }) => ({
    name: "Biasly",
    description:
      "Hides racism, sexism, other hate and threats as you read, and points them out as you write.",
    host_permissions: ["http://*/*", "https://*/*"],
    content_security_policy: {
      extension_pages: "script-src 'self' 'wasm-unsafe-eval'; object-src 'none'",
    },
    ...(browser === "firefox" ? FIREFOX : CHROME),
  }),
  vite: () => ({
    resolve: { conditions: ["onnxruntime-web-use-extern-wasm", ...defaultClientConditions] },
    worker: { format: "es" },
  }),
  hooks: {
    async "build:publicAssets"({ config }, assets) {
      assets.push(
        { contents: await getLicenseFileText("package.json"), relativeDest: "NOTICES.txt" },
        ...copies("..", ".", ["LICENSE"]),
        { absoluteSrc: resolve("../docs/privacy.md"), relativeDest: "PRIVACY.txt" },
        ...["config.json", "model.onnx", "tokenizer.json", "README.md"].map((name) => ({
          absoluteSrc: resolve(MODEL, name),
          relativeDest: `model/${packagedName(name, config.browser)}`,
        })),
        ...copies(RUNTIME, "runtime", [
          "ort-wasm-simd-threaded.mjs",
          "ort-wasm-simd-threaded.wasm",
        ]),
      );
    },
  },
});
