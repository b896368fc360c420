/** Deletes the selected text of a rich editor as the Backspace key would, so that undo works. */

/** The editors that have cancelled real typing, and so keep a text of their own behind the DOM. */
const withOwnModel = new WeakSet<EventTarget>();

export function noteHowInputIsHandled(event: InputEvent, editor: Element): void {
  if (!event.isTrusted || !/^(insertText|deleteContent)/.test(event.inputType)) return;
  setTimeout(() => event.defaultPrevented && withOwnModel.add(editor));
}

/** TinyMCE closes its current undo step only at a key that moves the caret. */
export function endTyping(editor: Element): void {
  const arrow = { key: "ArrowLeft", keyCode: 37, shiftKey: true };
  for (const type of ["keydown", "keyup"]) sendKey(editor, type, arrow);
}

/**
 * Each editor acts at one of the three steps of a real key press, and cancels the rest. Returns
 * false if none took it up and changing the DOM could leave the editor's own text as it was.
 */
export function pressBackspace(editor: HTMLElement, selected: StaticRangeInit): boolean {
  const backspace = { key: "Backspace", keyCode: 8 };
  const beforeInput = new InputEvent("beforeinput", {
    ...PROPAGATING,
    inputType: "deleteContentBackward",
    targetRanges: [new StaticRange(selected)],
  });
  const isHandled = !sendKey(editor, "keydown", backspace) || !editor.dispatchEvent(beforeInput);
  const isSent = isHandled || (!withOwnModel.has(editor) && deleteSelection());
  sendKey(editor, "keyup", backspace);
  return isSent;
}

export function deleteSelection(): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- no other edit can be undone
  return document.execCommand("delete");
}

const PROPAGATING = { bubbles: true, cancelable: true, composed: true };

/** Returns false if the editor cancels the event. */
function sendKey(editor: Element, type: string, key: { key: string; keyCode: number }): boolean {
  const init = { ...PROPAGATING, ...key, code: key.key, which: key.keyCode };
  return editor.dispatchEvent(new KeyboardEvent(type, init));
}
