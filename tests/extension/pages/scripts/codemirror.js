import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { EditorView, keymap } from "@codemirror/view";

export function mount(parent) {
  const extensions = [history(), keymap.of([...defaultKeymap, ...historyKeymap])];
  const view = new EditorView({ parent, extensions });
  return {
    field: view.contentDOM,
    lines: () => view.state.doc.toJSON(),
    isAtEnd: () => view.state.selection.main.from === view.state.doc.length,
  };
}
