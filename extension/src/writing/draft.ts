/** Checks the text of one field as the user writes, and keeps its underlines and panel current. */

import type { FlaggedPassage } from "@/engine/passages";
import type { Client } from "@/page/client";
import { MAX_TEXT_LENGTH, relocate } from "@/page/prose";
import type { Editor } from "./editor";
import { Panel } from "./panel";

const DEBOUNCE_MS = 300;

export class Draft {
  readonly panel: Panel;
  private text = "";
  private passages: FlaggedPassage[] = [];
  private readonly dismissed = new Set<string>();
  // Rich editors cancel the input event and change the nodes themselves.
  private readonly observer = new MutationObserver(() => this.update());
  private timer: number | undefined;
  private frame = 0;
  private closed = false;

  constructor(
    readonly editor: Editor,
    private readonly client: Client,
  ) {
    this.panel = new Panel(editor.element, {
      remove: (passage) => this.remove(passage),
      keep: (passage) => this.keep(passage),
      wrong: (passage) => void client.correct(passage, "harmless").then(() => this.keep(passage)),
    });
    this.observer.observe(editor.element, { childList: true, characterData: true, subtree: true });
    this.update();
  }

  get tooLong(): boolean {
    return this.text.length > MAX_TEXT_LENGTH;
  }

  update(): void {
    const text = this.editor.read();
    if (text !== this.text) {
      this.text = text;
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => void this.check(), DEBOUNCE_MS);
    }
    this.show(relocate(this.passages, text));
  }

  close(): void {
    this.closed = true;
    this.observer.disconnect();
    clearTimeout(this.timer);
    this.show([]);
  }

  /** Checks line by line, so that the cache answers for every line but the one being typed. */
  private async check(): Promise<void> {
    const { text } = this;
    this.client.changed();
    const lines = this.tooLong ? [] : [...text.matchAll(/\S.*/g)];
    const current = () => this.text === text && !this.closed;
    const texts = lines.map(([line]) => line);
    const passages = await this.client.check(texts, true, current);
    if (!passages) return;
    this.show(
      lines.flatMap(({ index }, line) =>
        (passages[line] ?? []).map((f) => ({ ...f, start: f.start + index, end: f.end + index })),
      ),
    );
  }

  private show(passages: FlaggedPassage[]): void {
    this.passages = passages.filter(({ text }) => !this.dismissed.has(text));
    this.editor.underline(this.passages);
    this.panel.show(this.passages);
    cancelAnimationFrame(this.frame);
    if (this.passages.length) this.frame = requestAnimationFrame(() => this.reposition());
  }

  /** No event says that a field has moved, or that a script has emptied it after posting. */
  private reposition(): void {
    const { element } = this.editor;
    if (!element.isConnected) this.show([]);
    else if (element instanceof HTMLTextAreaElement && element.value !== this.text) this.update();
    else {
      this.editor.reposition?.();
      this.panel.reposition();
      this.frame = requestAnimationFrame(() => this.reposition());
    }
  }

  private keep({ text }: FlaggedPassage): void {
    this.dismissed.add(text);
    this.update();
  }

  private remove({ text }: FlaggedPassage): void {
    this.update();
    const passage = this.passages.find((other) => other.text === text);
    if (!passage) return;
    const isSpace = (index: number) => /[ \xa0]/.test(this.text.charAt(index));
    let { start, end } = passage;
    if (isSpace(end)) end++;
    else if (isSpace(start - 1)) start--;
    this.editor.element.focus();
    this.editor.select(start, end);
    // Editors that keep their own model learn of the selection by an event, which comes later.
    setTimeout(() => {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- no other edit can be undone
      document.execCommand("delete");
    }, 30);
  }
}
