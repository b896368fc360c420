/** What the user is writing in one field. */

import type { Finding } from "@/engine/findings";
import type { Client } from "@/page/client";
import { LONGEST_TEXT, surviving } from "@/page/prose";
import type { Editor } from "./editors";
import { Panel } from "./panel";

const PAUSE_MS = 300;

export class Draft {
  readonly panel: Panel;
  private text = "";
  private findings: Finding[] = [];
  private readonly kept = new Set<string>();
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
      remove: (finding) => this.remove(finding),
      keep: (finding) => this.keep(finding),
      wrong: (finding) => void client.correct(finding, "harmless").then(() => this.keep(finding)),
    });
    this.observer.observe(editor.element, { childList: true, characterData: true, subtree: true });
    this.update();
  }

  get tooLong(): boolean {
    return this.text.length > LONGEST_TEXT;
  }

  update(): void {
    const text = this.editor.read();
    if (text !== this.text) {
      this.text = text;
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => void this.check(), PAUSE_MS);
    }
    this.show(surviving(this.findings, text));
  }

  close(): void {
    this.closed = true;
    this.observer.disconnect();
    clearTimeout(this.timer);
    this.show([]);
  }

  /** Line by line, so that the cache answers for all but the one being typed. */
  private async check(): Promise<void> {
    const { text } = this;
    this.client.changed();
    const lines = this.tooLong ? [] : [...text.matchAll(/\S.*/g)];
    const current = () => this.text === text && !this.closed;
    const texts = lines.map(([line]) => line);
    const findings = await this.client.check(texts, true, current);
    if (!findings) return;
    this.show(
      lines.flatMap(({ index }, line) =>
        (findings[line] ?? []).map((f) => ({ ...f, start: f.start + index, end: f.end + index })),
      ),
    );
  }

  private show(findings: Finding[]): void {
    this.findings = findings.filter(({ text }) => !this.kept.has(text));
    this.editor.underline(this.findings);
    this.panel.show(this.findings);
    cancelAnimationFrame(this.frame);
    if (this.findings.length) this.frame = requestAnimationFrame(() => this.follow());
  }

  /** No event says that a field has moved, or that a script has emptied it after posting. */
  private follow(): void {
    const { element } = this.editor;
    if (!element.isConnected) this.show([]);
    else if (element instanceof HTMLTextAreaElement && element.value !== this.text) this.update();
    else {
      this.editor.follow?.();
      this.panel.follow();
      this.frame = requestAnimationFrame(() => this.follow());
    }
  }

  private keep({ text }: Finding): void {
    this.kept.add(text);
    this.update();
  }

  private remove({ text }: Finding): void {
    this.update();
    const finding = this.findings.find((other) => other.text === text);
    if (!finding) return;
    const isSpace = (index: number) => /[ \xa0]/.test(this.text.charAt(index));
    let { start, end } = finding;
    if (isSpace(end)) end++;
    else if (isSpace(start - 1)) start--;
    this.editor.element.focus();
    this.editor.select(start, end);
    // Editors that keep their own model learn of the selection by an event, which comes later.
    setTimeout(() => {
      // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else can be undone
      document.execCommand("delete");
    }, 30);
  }
}
