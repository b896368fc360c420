import Modal from "bootstrap/js/dist/modal";

export function mount(main) {
  main.innerHTML = `<div class="modal" tabindex="-1">
    <div class="modal-dialog"><textarea id="field" cols="60"></textarea></div>
  </div>`;
  new Modal(main.firstChild).show();
  return {};
}
