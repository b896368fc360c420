import { saveSettings, type Settings, watchSettings } from "@/settings";

/** Binds each named checkbox or radio button under `root` to the setting of that name. */
export function bindSettings(root: Element): void {
  for (const input of root.querySelectorAll<HTMLInputElement>("input[name]")) {
    const name = input.name as keyof Settings;
    const value = input.type === "radio" ? input.value : true;
    watchSettings((settings) => (input.checked = settings[name] === value));
    input.addEventListener("change", () => void saveSettings({ [name]: input.checked && value }));
  }
}
