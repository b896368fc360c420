/** Checks the field that the user is writing in. It only listens, so it cannot block a post. */

import type { Client } from "@/page/client";
import { Draft } from "./draft";
import { editorAt } from "./editor";
import { RichEditor } from "./rich-editor";
import { TextareaEditor } from "./textarea-editor";

export class DraftWatcher {
  private draft: Draft | undefined;

  constructor(private readonly client: Client) {
    const options = { capture: true, signal: client.signal };
    for (const type of ["focusin", "input"]) {
      addEventListener(type, (event) => this.track(event.composedPath()[0]), options);
    }
    const onKey = ({ altKey, shiftKey, code }: KeyboardEvent) => {
      if (altKey && shiftKey && code === "KeyB") this.draft?.panel.focus();
    };
    addEventListener("keydown", onKey, options);
    client.signal.addEventListener("abort", () => this.draft?.close());
    this.track(document.activeElement ?? undefined);
  }

  get tooLong(): boolean {
    return this.draft?.tooLong ?? false;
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
