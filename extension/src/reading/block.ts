/** A paragraph, a table cell or any other block of text, with the masks on its passages. */

import type { FlaggedPassage } from "@/engine/passages";
import { holdsPoint, isDisplayed } from "@/page/ancestors";
import { erase, paint } from "@/page/highlights";
import {
  boundsOf,
  rangesOf,
  readProse,
  relocate,
  runToEnd,
  spanning,
  type TextRange,
} from "@/page/prose";
import type { Reading } from "./bylines";
import { FloatingNotes } from "./floating-notes";
import { InlineNotes } from "./inline-notes";
import { Note, type NoteContext } from "./note";
import type { NoteHolder } from "./note-holder";
import { hiddenParts } from "./readable-copy";
import { type Container, containerOf } from "./traversal";

export interface BlockContext extends NoteContext {
  onRender(block: Block): void;
}

export class Block {
  text = "";
  readings: Reading[] = [];
  flagged: FlaggedPassage[] = []; // the engine's result for `text`, once it has arrived
  private masks: { note: Note; ranges: TextRange[] }[] = [];
  private maskedText = ""; // what the offsets of the masked passages point into
  private holder: NoteHolder | undefined;

  constructor(
    readonly container: Container,
    private readonly context: BlockContext,
  ) {}

  get element(): Element {
    return this.container instanceof ShadowRoot ? this.container.host : this.container;
  }

  get isMasked(): boolean {
    return this.masks.length > 0;
  }

  /** How many of its passages a reader could come upon. */
  get displayed(): number {
    return this.masks.filter(({ note, ranges: [first] }) => {
      const around = first?.node.parentElement ?? this.element;
      return !note.passage.dismissed && isDisplayed(around);
    }).length;
  }

  /** Masks those of these passages of `text` that are still in the block, and no others. */
  mask(passages: FlaggedPassage[], text = this.text): void {
    if (!passages.length && !this.isMasked) return;
    const isReadable = passages.length && this.container.isConnected && containerOf(this.container);
    const prose = isReadable ? runToEnd(readProse(this.container)) : { text: "", segments: [] };
    const unused = Map.groupBy(this.masks, ({ note }) => note.passage.text);
    for (const { note, ranges } of this.masks) {
      erase(note);
      for (const { node } of ranges) hiddenParts.delete(node);
    }
    this.maskedText = prose.text;
    this.masks = relocate(passages, text, prose.text).flatMap((passage) => {
      const kept = unused.get(passage.text)?.shift()?.note;
      if (passage.dismissed && !kept?.isAnswered) return [];
      const note = kept ?? new Note(passage, this.context, () => this.render());
      note.passage = passage;
      return [{ note, ranges: rangesOf(prose, passage) }];
    });
    this.placeNotes();
    this.render();
  }

  /** Follows a change that the page has made, before it is painted. */
  refresh(): void {
    const passages = this.masks.map(({ note }) => note.passage);
    this.mask(passages, this.maskedText);
  }

  /** Shows the hidden passage under the pointer or, with no event, all of them. */
  reveal(event?: MouseEvent): boolean {
    const isPointedAt = (ranges: TextRange[]) =>
      !event || Array.from(spanning(ranges).getClientRects()).some((box) => holdsPoint(box, event));
    const chosen = this.masks.filter(
      ({ note, ranges }) => note.state === "hidden" && isPointedAt(ranges),
    );
    for (const { note } of chosen) note.setRevealed(true);
    if (chosen.length) this.render();
    return chosen.length > 0;
  }

  render(): void {
    const hidden = this.masks.flatMap(({ note, ranges }) =>
      note.state === "hidden" ? ranges.map((range, at) => ({ ...range, isFirst: !at })) : [],
    );
    for (const { note, ranges } of this.masks) {
      note.render();
      paint(note, note.state, note.passage.dismissed ? [] : boundsOf(ranges));
      for (const { node } of ranges) hiddenParts.delete(node);
    }
    for (const [node, parts] of Map.groupBy(hidden, ({ node }) => node)) {
      hiddenParts.set(node, parts);
    }
    // With forced colours, a highlight cannot make text transparent.
    const collapses =
      this.context.style === "collapse" || matchMedia("(forced-colors: active)").matches;
    const notes = this.masks.map(({ note }) => note.element);
    this.holder?.update(notes, hidden, collapses);
    this.context.onRender(this);
  }

  /** The notes go in line in the smallest element around the passages that allows it. */
  private placeNotes(): void {
    const ranges = this.masks.flatMap((mask) => mask.ranges);
    const around: Element[] = [];
    let node: Node | null = ranges.length ? spanning(ranges).commonAncestorContainer : null;
    for (; node && this.container.contains(node); node = node.parentNode) {
      if (node instanceof Element) around.push(node);
    }
    const host = around.find((element) => InlineNotes.fits(element));
    const element = host ?? around[0] ?? this.element;
    const isPlaced =
      this.holder?.element === element && (host || this.holder instanceof FloatingNotes);
    if (this.isMasked && isPlaced) return;
    this.holder?.remove();
    this.holder = undefined;
    if (this.isMasked) this.holder = (host && InlineNotes.on(host)) ?? new FloatingNotes(element);
  }
}
