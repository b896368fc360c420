/** The shadow roots and styles that Biasly adds to a page. Neither is part of the page's HTML. */

import pageCss from "./page.css?inline";
import widgetCss from "./widget.css?inline";

export const WIDGET = "biasly-widget";

const roots = new WeakSet<ShadowRoot>();
const sheets = new Map<string, CSSStyleSheet>();

export const isInjected = (root: ShadowRoot) => roots.has(root);

export function attachRoot(host: Element): ShadowRoot {
  const root = host.attachShadow({ mode: "open" });
  root.adoptedStyleSheets.push(sheetOf(widgetCss));
  roots.add(root);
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
