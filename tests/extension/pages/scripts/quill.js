import Quill from "quill";

export function mount(main) {
  const quill = new Quill(main);
  return {
    field: quill.root,
    lines: () => quill.getText().slice(0, -1).split("\n"),
    isAtEnd: () => quill.getSelection()?.index === quill.getLength() - 1,
  };
}
