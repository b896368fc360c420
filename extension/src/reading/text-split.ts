/**
 * Wraps parts of a text node without taking it from the framework that owns it. The node stays in
 * its place, shortened, and the rest of its text follows in nodes of our own.
 */
export class TextSplit {
  /** Set when the page writes to the node, whose text is then newer than ours. */
  overwritten = false;
  private readonly original: string;
  // An empty node vanishes when the page calls normalize(), which is how we learn of it.
  private readonly sentinel = new Text();
  private readonly added: ChildNode[] = [this.sentinel];

  constructor(
    readonly node: Text,
    private readonly parts: { start: number; end: number; wrapper: Element; note?: Element }[],
  ) {
    this.original = node.data;
    parts.forEach(({ start, end, wrapper, note }, index) => {
      wrapper.append(this.original.slice(start, end));
      const rest = this.original.slice(end, parts[index + 1]?.start);
      this.added.push(wrapper, ...(note ? [note] : []), ...(rest ? [new Text(rest)] : []));
    });
    node.data = this.original.slice(0, parts[0]?.start);
    node.after(...this.added);
  }

  get intact(): boolean {
    const previous = (index: number) => this.added[index - 1] ?? this.node;
    return (
      !this.overwritten && this.added.every((node, at) => node.previousSibling === previous(at))
    );
  }

  undo(): void {
    const parent = this.parts[0]?.wrapper.parentNode;
    if (parent && !this.sentinel.parentNode) {
      // The page has merged our nodes with its own, so the text is right as it stands.
      for (const { wrapper, note } of this.parts) {
        wrapper.replaceWith(...wrapper.childNodes);
        note?.remove();
      }
      parent.normalize();
      return;
    }
    for (const node of this.added) node.remove();
    if (!this.overwritten) this.node.data = this.original;
  }
}
