import { createWidget } from "@/page/injected";

/** Shows an element above the page, or takes it away. */
export function setPopover(content: HTMLElement, field: Element, isShown: boolean): void {
  if (isShown === content.isConnected) return;
  const root = (content.parentNode as ShadowRoot | null) ?? createWidget(content);
  if (isShown) {
    // Outside an open dialog it would be inert, so it goes inside.
    (field.closest("dialog") ?? document.documentElement).append(root.host);
    content.popover = "manual";
    content.showPopover();
  } else root.host.remove();
}
