import { createEmptyHistoryState, registerHistory } from "@lexical/history";
import { registerRichText } from "@lexical/rich-text";
import { $createParagraphNode, $getRoot, $getSelection, createEditor } from "lexical";

export function mount(field) {
  const editor = createEditor();
  field.contentEditable = true;
  editor.setRootElement(field);
  registerRichText(editor);
  registerHistory(editor, createEmptyHistoryState(), 1000);
  editor.update(() => void $getRoot().append($createParagraphNode()), { discrete: true });
  const read = (what) => editor.getEditorState().read(what);
  return {
    field,
    lines: () => read(() => $getRoot().getChildren().map((block) => block.getTextContent())),
    isAtEnd: () =>
      read(() => {
        const [anchor, last] = [$getSelection()?.anchor, $getRoot().getLastDescendant()];
        return anchor?.key === last.getKey() && anchor.offset === last.getTextContentSize();
      }),
  };
}
