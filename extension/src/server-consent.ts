/** Firefox asks the user before an extension may send their data anywhere. Chrome does not. */

import { type Browser, browser } from "wxt/browser";
import { saveSettings } from "@/settings";

const SENT_TO_A_SERVER = {
  data_collection: ["websiteContent", "personalCommunications"],
} as Browser.permissions.Permissions;

/** Call this straight from the user's click. */
export async function requestConsent(): Promise<boolean> {
  return !import.meta.env.FIREFOX || browser.permissions.request(SENT_TO_A_SERVER);
}

export function stopSendingWithoutConsent(): void {
  browser.permissions.onRemoved.addListener(() => {
    void browser.permissions.contains(SENT_TO_A_SERVER).then(async (isGranted) => {
      if (!isGranted) await saveSettings({ engine: "device" });
    });
  });
}
