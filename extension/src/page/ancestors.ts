/** An element and those around it as they are drawn, through slots and shadow roots. */
export function* ancestors(element: Element): Generator<Element> {
  for (let at: Element | null = element; at;) {
    yield at;
    const parent: Node | null = at.assignedSlot ?? at.parentNode;
    at = parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
  }
}

/** An element with `display: contents` has no box, so the one around it answers for it. */
export function boxOf(element: Element): Element {
  return ancestors(element).find((at) => getComputedStyle(at).display !== "contents") ?? element;
}

export function isDisplayed(element: Element): boolean {
  return boxOf(element).checkVisibility({ visibilityProperty: true });
}

export function holdsPoint(box: DOMRect, { clientX: x, clientY: y }: MouseEvent): boolean {
  return box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
}
