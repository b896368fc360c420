import { Editor, EditorState } from "draft-js";
import React, { useState } from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";

export function mount(main) {
  let state, setState;
  function Field() {
    [state, setState] = useState(() => EditorState.createEmpty());
    return <Editor editorState={state} onChange={setState} />;
  }
  flushSync(() => createRoot(main).render(<Field />));
  return {
    field: main.querySelector("[contenteditable]"),
    lines: () => state.getCurrentContent().getPlainText().split("\n"),
    isAtEnd() {
      const [selection, last] = [state.getSelection(), state.getCurrentContent().getLastBlock()];
      const isInLast = selection.getHasFocus() && selection.getStartKey() === last.getKey();
      return isInLast && selection.getStartOffset() === last.getLength();
    },
  };
}
