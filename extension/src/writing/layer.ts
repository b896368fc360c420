import { widget } from "@/page/own";

/** Shows an element above the page. Outside an open dialog it would be inert, so it goes inside. */
export function float(content: HTMLElement, near: Element): HTMLElement {
  const { host, root } = widget();
  content.popover = "manual";
  root.append(content);
  (near.closest("dialog") ?? document.documentElement).append(host);
  content.showPopover();
  return host;
}
