/** The sentence rules of src/biasly/detect/sentences.py. Offsets count code points. */

const MAX_SENTENCE = 400;
const PIECE = 160;

export const SPACES = "\\t-\\r \\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";
// They look like spaces, though Unicode files them as controls, letters or symbols.
export const BLANKS = "\\x1c-\\x1f\\u115f\\u1160\\u180e\\u2800\\u3164\\uffa0";
const SPACE = new RegExp(`[${SPACES}]`);
const UP_TO_LAST_SPACE = new RegExp(`^.+[${SPACES}]`, "s");
export const BOUNDARIES = {
  "punctuation-1": new RegExp(
    `[.!?…]["'”’)\\]]{0,3}(?=[${SPACES}])|[。！？\\n\\r\\u2028\\u2029]`,
    "g",
  ),
  "punctuation-2": new RegExp(
    `[.!?…؟۔।॥]["'”’“»«)\\]]{0,3}(?=[${SPACES}${BLANKS}])` +
      "|[。！？｡][。！？｡」』）】》”’]{0,5}|[\\n\\r\\u2028\\u2029]",
    "g",
  ),
};
const SHORT_FORM = "(?:[A-Za-z]|[MmDd]r|[Mm]r?s|[Ss]t|[JjSs]r|[Vv]s|Prof|Gov|Sen|Rep|Gen)\\.$";
const ABBREVIATIONS = {
  "punctuation-1": new RegExp(`(?<![A-Za-z0-9'’])${SHORT_FORM}`),
  "punctuation-2": new RegExp(`(?<![A-Za-zÀ-ɏ0-9'’])${SHORT_FORM}`), // "nación." has no initial
};
const ABBREVIATION_REACH = " Prof.".length;

export type Rule = keyof typeof BOUNDARIES;
export type Offsets = [start: number, end: number];

export function* splitSentences(
  original: string,
  rule: Rule = "punctuation-2",
): Generator<Offsets> {
  // With one unit standing for each code point, JavaScript counts as Python does.
  const text = original.replace(/[\u{10000}-\u{10ffff}]/gu, "\ufffd");
  let start = 0;
  for (const boundary of text.matchAll(BOUNDARIES[rule])) {
    const end = boundary.index + boundary[0].length;
    if (!ABBREVIATIONS[rule].test(text.slice(Math.max(0, end - ABBREVIATION_REACH), end))) {
      yield* pieces(text, start, end);
      start = end;
    }
  }
  yield* pieces(text, start, text.length);
}

function* pieces(text: string, start: number, end: number): Generator<Offsets> {
  [start, end] = trim(text, start, end);
  if (end - start > MAX_SENTENCE) {
    while (end - start > PIECE) {
      const words = UP_TO_LAST_SPACE.exec(text.slice(start, start + PIECE));
      const cut = start + (words ? words[0].length : PIECE);
      const piece = trim(text, start, cut);
      if (piece[0] < piece[1]) yield piece;
      start = cut;
    }
    [start, end] = trim(text, start, end);
  }
  if (start < end) yield [start, end];
}

function trim(text: string, start: number, end: number): Offsets {
  while (start < end && SPACE.test(text.charAt(start))) start++;
  while (start < end && SPACE.test(text.charAt(end - 1))) end--;
  return [start, end];
}
