/** The elements and styles that Biasly adds to a page. */

import pageCss from "./page.css?inline";
import widgetCss from "./widget.css?inline";

export const PASSAGE = "biasly-passage";
export const WIDGET = "biasly-widget";

const own = new WeakSet<Node>();
const sheets = new Map<string, CSSStyleSheet>();

export const isOwn = (node: Node) => own.has(node);

export function ownElement(name: typeof PASSAGE | typeof WIDGET): HTMLElement {
  const made = document.createElement(name);
  own.add(made);
  return made;
}

/** An element whose contents the page's styles do not reach. */
export function widget(): { host: HTMLElement; root: ShadowRoot } {
  const host = ownElement(WIDGET);
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheetOf(widgetCss)];
  // A page's shortcuts must not swallow Space and Enter on our buttons.
  for (const type of ["keydown", "keyup"]) host.addEventListener(type, (e) => e.stopPropagation());
  return { host, root };
}

/** An adopted sheet adds no node, and a page's content security policy does not refuse it. */
export function styleAround(node: Node): void {
  const root = node.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return;
  const sheet = sheetOf(pageCss);
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

function sheetOf(css: string): CSSStyleSheet {
  let sheet = sheets.get(css);
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    sheets.set(css, sheet);
  }
  return sheet;
}
