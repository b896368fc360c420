import "trix";

export async function mount(main) {
  const field = document.createElement("trix-editor");
  await new Promise((resolve) => {
    field.addEventListener("trix-initialize", resolve);
    main.append(field);
  });
  field.toolbarElement.hidden = true;
  const text = () => field.editor.getDocument().toString().slice(0, -1);
  return {
    field,
    lines: () => text().split("\n"),
    isAtEnd: () => field.editor.getSelectedRange()[0] === text().length,
  };
}
