import * as Dialog from "@radix-ui/react-dialog";
import React from "react";
import { createRoot } from "react-dom/client";

export function mount(main) {
  createRoot(main).render(
    <Dialog.Root defaultOpen>
      <Dialog.Portal>
        <Dialog.Overlay />
        <Dialog.Content aria-describedby={undefined}>
          <Dialog.Title>Reply</Dialog.Title>
          <textarea id="field" cols={60} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>,
  );
  return {};
}
