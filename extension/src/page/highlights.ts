/** Paints ranges of text through the CSS Highlight API, which changes no node. */

import { adoptPageStyles } from "./injected";

// Each has a rule in page.css. Later ones are painted over earlier ones.
const STYLES = ["writing", "revealed", "highlighted", "unchecked", "hidden"] as const;
type Style = (typeof STYLES)[number];

const highlights = new Map<Style, Highlight>();
const painted = new Map<object, { style: Style; ranges: StaticRange[] }>();

/** Replaces what this owner has painted. Live ranges would slow each change that a page makes. */
export function paint(owner: object, style: Style, bounds: StaticRangeInit[]): void {
  erase(owner);
  if (!bounds[0]) return;
  adoptPageStyles(bounds[0].startContainer);
  const highlight = highlights.get(style) ?? new Highlight();
  highlight.priority = STYLES.indexOf(style);
  highlights.set(style, highlight);
  if (!highlight.size) CSS.highlights.set(`biasly-${style}`, highlight);
  const ranges = bounds.map((init) => new StaticRange(init));
  for (const range of ranges) highlight.add(range);
  painted.set(owner, { style, ranges });
}

export function erase(owner: object): void {
  const { style, ranges = [] } = painted.get(owner) ?? {};
  for (const range of ranges) if (style) highlights.get(style)?.delete(range);
  painted.delete(owner);
}
