import { followSettings, saveSettings, type Settings } from "@/settings";

/** Ties the checkboxes and radio buttons under `root` to the settings that they are named for. */
export function bindChoices(root: Element): void {
  const inputs = [...root.querySelectorAll("input")];
  const isSwitch = (input: HTMLInputElement) => !input.hasAttribute("value");

  followSettings((settings) => {
    for (const input of inputs) {
      const value = settings[input.name as keyof Settings];
      input.checked = isSwitch(input) ? value === true : [value].flat().includes(input.value);
    }
  });
  for (const input of inputs) {
    input.addEventListener("change", () => {
      const { name, type, checked, value } = input;
      const ticked = inputs.filter((other) => other.name === name && other.checked);
      const list = ticked.map((other) => other.value);
      void saveSettings({ [name]: isSwitch(input) ? checked : type === "radio" ? value : list });
    });
  }
}
