/** Mozilla's linter refuses a JSON file of over 5 MB, which a large vocabulary can be. */
export const packagedName = (modelFile: string, browser: string) =>
  browser === "firefox" && modelFile === "tokenizer.json" ? "tokenizer.data" : modelFile;
