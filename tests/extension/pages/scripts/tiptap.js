import { Editor } from "@tiptap/core";
import { Document } from "@tiptap/extension-document";
import { Paragraph } from "@tiptap/extension-paragraph";
import { Text } from "@tiptap/extension-text";
import { UndoRedo } from "@tiptap/extensions";

export function mount(element) {
  const editor = new Editor({ element, extensions: [Document, Paragraph, Text, UndoRedo] });
  return {
    field: editor.view.dom,
    lines: () => editor.state.doc.children.map((block) => block.textContent),
    isAtEnd: () => editor.state.selection.from === editor.state.doc.content.size - 1,
  };
}
