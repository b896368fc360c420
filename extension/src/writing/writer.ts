/** Checks the field that the user is writing in. It only listens, so it cannot block a post. */

import type { Client } from "@/page/client";
import { Draft } from "./draft";
import { editorAt, openEditor } from "./editors";

export class Writer {
  private draft: Draft | undefined;

  constructor(private readonly client: Client) {
    const options = { capture: true, signal: client.signal };
    for (const type of ["focusin", "input"]) {
      addEventListener(type, (event) => this.attend(event.composedPath()[0]), options);
    }
    addEventListener(
      "keydown",
      ({ altKey, shiftKey, code }) => {
        if (altKey && shiftKey && code === "KeyB") this.draft?.panel.focus();
      },
      options,
    );
    client.signal.addEventListener("abort", () => this.draft?.close());
    this.attend(document.activeElement ?? undefined);
  }

  get tooLong(): boolean {
    return this.draft?.tooLong ?? false;
  }

  private attend(target: EventTarget | undefined): void {
    const element = editorAt(target);
    if (!element) return;
    if (element === this.draft?.editor.element) this.draft.update();
    else {
      this.draft?.close();
      this.draft = new Draft(openEditor(element), this.client);
    }
  }
}
