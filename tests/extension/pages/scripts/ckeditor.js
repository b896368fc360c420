import { ClassicEditor } from "@ckeditor/ckeditor5-editor-classic";
import { Essentials } from "@ckeditor/ckeditor5-essentials";
import { Paragraph } from "@ckeditor/ckeditor5-paragraph";

export async function mount(attachTo) {
  const plugins = [Essentials, Paragraph];
  const editor = await ClassicEditor.create({ attachTo, licenseKey: "GPL", plugins });
  const { document } = editor.model;
  const textOf = (block) => Array.from(block.getChildren(), ({ data }) => data).join("");
  return {
    field: editor.ui.getEditableElement(),
    lines: () => Array.from(document.getRoot().getChildren(), textOf),
    isAtEnd() {
      const { isAtEnd, parent } = document.selection.getFirstPosition();
      return editor.editing.view.document.isFocused && isAtEnd && !parent.nextSibling;
    },
  };
}
