/**
 * Biasly's buttons in a page. The page hears nothing of their events, which it would take for a
 * click outside its popover, a shortcut, or the focus escaping its dialog.
 */

import { element } from "@/ui/dom";
import { WIDGET } from "./injected";
import { listen } from "./listen";

const DOUBLE_CLICK = { ms: 500, pixels: 5 };
const MOUSE = ["pointerdown", "pointerup", "mousedown", "mouseup", "click", "dblclick"] as const;
const OTHERS = ["touchstart", "touchend", "keydown", "keypress", "keyup"] as const;

interface Handlers {
  onEscape?: () => void;
  onFocus?: () => void;
}

const actions = new WeakMap<EventTarget, () => void>();
const surfaces = new WeakMap<EventTarget, Handlers>();

export function control(label: string, action: () => void): HTMLButtonElement {
  const button = element("button", { type: "button" }, label);
  actions.set(button, action);
  return button;
}

/** Marks an element that holds controls. */
export function shielded<Surface extends Element>(surface: Surface, handlers: Handlers = {}) {
  surfaces.set(surface, handlers);
  return surface;
}

/** Call this before the page's scripts run, so that its listeners come before theirs. */
export function shieldControls(signal: AbortSignal): void {
  let lastClick: MouseEvent | undefined;

  function surfaceOf(event: Event) {
    const surface = event.composedPath().findLast((target) => surfaces.has(target));
    return surface && surfaces.get(surface);
  }
  /** The first click of two may close a panel, and uncover the page's own button. */
  function repeatsLastClick({ timeStamp, clientX, clientY }: MouseEvent) {
    if (!lastClick?.detail || timeStamp - lastClick.timeStamp > DOUBLE_CLICK.ms) return false;
    const distance = Math.hypot(clientX - lastClick.clientX, clientY - lastClick.clientY);
    return distance <= DOUBLE_CLICK.pixels;
  }
  function onMouse(event: MouseEvent) {
    const isOurs = Boolean(surfaceOf(event));
    if (!isOurs && !repeatsLastClick(event)) return;
    event.stopImmediatePropagation();
    // This keeps the caret where it is, and a link around the control from being followed.
    if (event.type === "mousedown" || event.type === "click") event.preventDefault();
    if (!isOurs || event.type !== "click" || !event.isTrusted || event.detail > 1) return;
    lastClick = event;
    for (const target of event.composedPath()) actions.get(target)?.();
  }
  function onOther(event: TouchEvent | KeyboardEvent) {
    const surface = surfaceOf(event);
    if (surface) event.stopImmediatePropagation();
    if (surface?.onEscape && event.type === "keydown" && "key" in event && event.key === "Escape") {
      event.preventDefault(); // or a dialog would close
      surface.onEscape();
    }
  }
  function onFocus(event: FocusEvent) {
    if (event.type === "focusin") surfaceOf(event)?.onFocus?.();
    const isLeaving = event.type === "blur" || event.type === "focusout";
    const isWidget = (target: unknown) => target instanceof Element && target.localName === WIDGET;
    if (event.composedPath().some(isWidget) || (isLeaving && isWidget(event.relatedTarget))) {
      event.stopImmediatePropagation();
    }
  }
  listen(MOUSE, onMouse, signal);
  listen(OTHERS, onOther, signal);
  listen(["focus", "focusin", "blur", "focusout"], onFocus, signal);
}
