import { watchSettings, saveSettings } from "@/settings";
import { bindSettings } from "@/ui/bind-settings";
import { button, element, find } from "@/ui/dom";
import "./corrections";
import "./engine";

bindSettings(find("#choices", HTMLElement));

watchSettings(({ pausedSites }) => {
  const resume = (site: string) =>
    void saveSettings({ pausedSites: pausedSites.filter((other) => other !== site) });
  find("#no-sites", HTMLElement).hidden = pausedSites.length > 0;
  find("#sites", HTMLElement).replaceChildren(
    ...pausedSites.map((site) =>
      element(
        "li",
        {},
        element("span", {}, site),
        button("Resume", () => resume(site)),
      ),
    ),
  );
});
