import { followSettings, saveSettings } from "@/settings";
import { bindChoices } from "@/ui/choices";
import { button, element, find } from "@/ui/dom";
import "./corrections";
import "./engine";

bindChoices(find("#choices", HTMLElement));

followSettings(({ pausedSites }) => {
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
