/** Checks the field that the user is writing in. It only listens, so it cannot block a post. */

import type { Client } from "@/page/client";
import { listen } from "@/page/listen";
import { noteHowInputIsHandled } from "./backspace";
import { Draft } from "./draft";
import { editorAt } from "./editor";
import { RichEditor } from "./rich-editor";
import { TextareaEditor } from "./textarea-editor";

export class DraftWatcher {
  private draft: Draft | undefined;

  constructor(private readonly client: Client) {
    const { signal } = client;
    listen(["focusin", "input"], (event) => this.track(event.composedPath()[0]), signal);
    listen(["beforeinput"], (event) => this.onBeforeInput(event), signal);
    listen(["keydown"], (event) => this.onKey(event), signal);
    signal.addEventListener("abort", () => this.draft?.close());
    let focused = document.activeElement;
    while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
    this.track(focused ?? undefined);
  }

  get tooLong(): boolean {
    return this.draft?.tooLong ?? false;
  }

  applyCorrections(): void {
    void this.draft?.check();
  }

  private onBeforeInput(event: InputEvent): void {
    const element = editorAt(event.composedPath()[0]);
    if (!element) return;
    noteHowInputIsHandled(event, element);
    // An editor that cancels this event fires no input event, and may have had the focus all along.
    if (element !== this.draft?.editor.element) this.track(element);
  }

  private onKey(event: KeyboardEvent): void {
    const { altKey, shiftKey, code } = event;
    if (altKey && shiftKey && code === "KeyB" && this.draft?.panel.focus()) {
      event.preventDefault(); // on a Mac these keys type a letter
      event.stopImmediatePropagation();
    }
  }

  private track(target: EventTarget | undefined): void {
    const element = editorAt(target);
    if (!element) return;
    if (element === this.draft?.editor.element) this.draft.update();
    else {
      this.draft?.close();
      const editor =
        element instanceof HTMLTextAreaElement
          ? new TextareaEditor(element)
          : new RichEditor(element);
      this.draft = new Draft(editor, this.client);
    }
  }
}
