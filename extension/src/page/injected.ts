/** The elements and styles that Biasly adds to a page. */

import pageCss from "./page.css?inline";
import widgetCss from "./widget.css?inline";

export const PASSAGE = "biasly-passage";
export const WIDGET = "biasly-widget";

const injected = new WeakSet<Node>();
const sheets = new Map<string, CSSStyleSheet>();

export const isInjected = (node: Node) => injected.has(node);

export function createInjected(name: typeof PASSAGE | typeof WIDGET): HTMLElement {
  const created = document.createElement(name);
  injected.add(created);
  return created;
}

/** Puts content in a shadow root, where the page's styles do not reach it. */
export function createWidget(content: Element): ShadowRoot {
  const host = createInjected(WIDGET);
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [sheetOf(widgetCss)];
  // A page's shortcuts must not swallow Space and Enter on our buttons.
  for (const type of ["keydown", "keyup"]) host.addEventListener(type, (e) => e.stopPropagation());
  root.append(content);
  return root;
}

/** An adopted sheet adds no node, and a page's content security policy does not refuse it. */
export function adoptPageStyles(node: Node): void {
  const root = node.getRootNode();
  if (!(root instanceof Document || root instanceof ShadowRoot)) return;
  const sheet = sheetOf(pageCss);
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets.push(sheet);
}

function sheetOf(css: string): CSSStyleSheet {
  const sheet = sheets.get(css) ?? new CSSStyleSheet();
  if (!sheets.has(css)) sheet.replaceSync(css);
  sheets.set(css, sheet);
  return sheet;
}
