import type { TextRange } from "@/page/prose";

/** Shows the notes of one block, and keeps its hidden passages from screen readers. */
export interface NoteHolder {
  readonly element: Element;
  update(notes: Element[], hidden: TextRange[], collapses: boolean): void;
  remove(): void;
}

/** Moving a note that is already in its place would take the focus from it. */
export function setChildren(parent: Element, children: Element[]): void {
  for (const child of Array.from(parent.children)) if (!children.includes(child)) child.remove();
  children.forEach((child, index) => {
    const current = parent.children.item(index);
    if (current !== child) parent.insertBefore(child, current);
  });
}
