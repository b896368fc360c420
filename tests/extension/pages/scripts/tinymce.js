import tinymce from "tinymce";
import "tinymce/icons/default";
import "tinymce/models/dom";
import "tinymce/themes/silver";

export async function mount(target) {
  const bare = { skin: false, content_css: false, menubar: false, toolbar: false, statusbar: false };
  const [editor] = await tinymce.init({ target, license_key: "gpl", ...bare });
  const saved = () => new DOMParser().parseFromString(editor.getContent(), "text/html").body;
  return {
    field: editor.getBody(),
    lines: () => Array.from(saved().children, (block) => block.textContent),
    isAtEnd: () => editor.selection.isCollapsed(), // its selection is the DOM's
  };
}
