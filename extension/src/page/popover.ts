import { ancestors } from "./ancestors";
import { attachRoot, WIDGET } from "./injected";

/** Shows an element above the page, in a shadow root of its own, or takes it away. */
export function setPopover(content: HTMLElement, near: Element, isShown: boolean): void {
  if (isShown === content.isConnected) return;
  if (!content.parentNode) attachRoot(document.createElement(WIDGET)).append(content);
  const { host } = content.parentNode as ShadowRoot;
  if (!isShown) {
    host.remove();
    return;
  }
  // From outside, the browser would make it inert under a dialog, or close a popover at its click.
  const layer = ancestors(near).find((at) => at !== near && at.matches("dialog, :popover-open"));
  (layer ?? document.documentElement).append(host);
  content.popover = "manual";
  content.showPopover();
}
