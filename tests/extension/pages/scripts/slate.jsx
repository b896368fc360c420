import React from "react";
import { flushSync } from "react-dom";
import { createRoot } from "react-dom/client";
import { createEditor, Editor, Node } from "slate";
import { withHistory } from "slate-history";
import { Editable, Slate, withReact } from "slate-react";

export function mount(main) {
  const editor = withReact(withHistory(createEditor()));
  flushSync(() =>
    createRoot(main).render(
      <Slate editor={editor} initialValue={[{ children: [{ text: "" }] }]}>
        <Editable />
      </Slate>,
    ),
  );
  return {
    field: main.querySelector("[contenteditable]"),
    lines: () => editor.children.map((block) => Node.string(block)),
    isAtEnd: () => Boolean(editor.selection) && Editor.isEnd(editor, editor.selection.anchor, []),
  };
}
