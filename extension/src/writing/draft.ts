/** Checks the text of one field as the user writes, and keeps its underlines and panel current. */

import type { FlaggedPassage } from "@/engine/passages";
import type { Client } from "@/page/client";
import { MAX_TEXT_LENGTH, relocate } from "@/page/prose";
import type { Editor } from "./editor";
import { Panel } from "./panel";
import { pause, removePassage } from "./removal";

const DEBOUNCE_MS = 300;
const ADVICE = {
  removed: "",
  selected: "The sentence is selected. Press Backspace to remove it.",
  interrupted: "Nothing was removed. Select the sentence, and press Backspace.",
  unexpected: "The editor did not remove just that sentence. Check your draft, or undo the change.",
};

/** The sentences that the user has chosen to keep, in any field, for as long as the page is open. */
const kept = new Set<string>();

export class Draft {
  readonly panel: Panel;
  private text = "";
  private editedAt = 0;
  private passages: FlaggedPassage[] = [];
  private removing: FlaggedPassage[] = []; // at most one
  private advice = "";
  // Rich editors cancel the input event and change the nodes themselves.
  private readonly observer = new MutationObserver(() => this.update());
  private timer: number | undefined;
  private frame = 0;
  private checks = 0;
  private closed = false;

  constructor(
    readonly editor: Editor,
    private readonly client: Client,
  ) {
    this.panel = new Panel(editor.element, {
      remove: editor.canRemove ? (index) => void this.remove(index) : undefined,
      keep: (index) => this.keep(index),
      wrong: (index) => void this.correct(index),
    });
    this.observer.observe(editor.element, { childList: true, characterData: true, subtree: true });
    this.update();
  }

  get tooLong(): boolean {
    return this.text.length > MAX_TEXT_LENGTH;
  }

  update(): void {
    const [before, text] = [this.text, this.editor.read()];
    if (text !== before) {
      [this.text, this.editedAt, this.advice] = [text, performance.now(), ""];
      this.removing = relocate(this.removing, before, text);
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => void this.check(), DEBOUNCE_MS);
    }
    this.show(relocate(this.passages, before, text));
  }

  close(): void {
    this.closed = true;
    this.observer.disconnect();
    clearTimeout(this.timer);
    this.show([]);
  }

  /** Checks line by line, so that the cache answers for every line but the one being typed. */
  async check(): Promise<void> {
    const [{ text }, check] = [this, ++this.checks];
    this.client.changed();
    const lines = this.tooLong ? [] : [...text.matchAll(/\S.*/g)];
    const current = () => this.text === text && this.checks === check && !this.closed;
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
    if (this.closed) [passages, this.advice] = [[], ""];
    this.passages = passages.filter(({ text, dismissed }) => !dismissed && !kept.has(text));
    this.editor.underline(this.passages);
    this.panel.show(this.passages, this.advice);
    window.cancelAnimationFrame(this.frame);
    if (this.passages.length || this.advice) this.followField();
  }

  /** No event says that a field has moved, or that a script has emptied it after posting. */
  private followField(): void {
    this.frame = window.requestAnimationFrame(() => {
      const { element } = this.editor;
      if (!element.isConnected) {
        this.advice = "";
        this.show([]);
      } else if (element instanceof HTMLTextAreaElement && element.value !== this.text) {
        this.update();
      } else {
        this.editor.reposition?.();
        this.panel.reposition();
        this.followField();
      }
    });
  }

  private advise(advice: string): void {
    this.update();
    this.advice = advice;
    this.show(this.passages);
  }

  private keep(index: number): void {
    const passage = this.passages[index];
    if (passage) kept.add(passage.text);
    this.advise("");
  }

  /** The saved correction then comes back to every tab, this one included. */
  private async correct(index: number): Promise<void> {
    const passage = this.passages[index];
    try {
      if (passage) await this.client.correct(passage, "harmless");
    } catch {
      this.advise("Not saved. Copy your draft, and reload the page.");
    }
  }

  private async remove(index: number): Promise<void> {
    if (this.removing.length) return;
    this.removing = this.passages.slice(index, index + 1);
    // An editor joins edits that come close together, and undo would take the typing too.
    const wait = () => this.editedAt + this.editor.undoGroupMs - performance.now();
    do {
      await pause(wait());
      this.update();
    } while (wait() > 0);
    const [passage] = this.removing;
    if (passage && !this.closed) {
      const outcome = await removePassage(this.editor, passage);
      this.advise(ADVICE[outcome]);
    }
    this.removing = [];
  }
}
