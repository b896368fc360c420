import { defineContentScript } from "wxt/utils/define-content-script";
import { onMessage } from "@/messages";
import { Client } from "@/page/client";
import { Reader } from "@/reading/reader";
import { followSettings, type Settings } from "@/settings";
import { reportStatus } from "@/status";
import { Writer } from "@/writing/writer";

const NOTHING = { found: 0, waiting: 0, tooLong: 0 };

export default defineContentScript({
  matches: ["http://*/*", "https://*/*"],
  allFrames: true,
  matchAboutBlank: true,
  matchOriginAsFallback: true,
  runAt: "document_start",
  noScriptStartedPostMessage: true,
  main(script) {
    // A pause covers the frames of a site's pages too.
    const site = URL.parse([...location.ancestorOrigins].at(-1) ?? location.href)?.hostname ?? "";
    let stop = new AbortController();
    let applied: string | undefined;
    let client: Client | undefined, reader: Reader | undefined, writer: Writer | undefined;

    const changed = reportStatus(() => {
      const counts = reader?.counts ?? { ...NOTHING, waiting: Number(!applied) };
      return {
        ...counts,
        site,
        paused: Boolean(applied) && !reader && !writer,
        reading: !applied || Boolean(reader),
        tooLong: counts.tooLong + Number(writer?.tooLong ?? false),
        failure: client?.failure ?? null,
      };
    });

    function apply(settings: Settings | null) {
      const active = settings?.pausedSites.includes(site) ? null : settings;
      const summary = JSON.stringify(active && { ...active, pausedSites: [] });
      if (summary === applied) return;
      applied = summary;
      stop.abort();
      stop = new AbortController();
      client = new Client(stop.signal, changed, site);
      if (!active?.reading) reader?.restore();
      reader = active?.reading ? new Reader(client, active, reader) : undefined;
      writer = active?.writing ? new Writer(client) : undefined;
      // The model loads while the page does.
      if (reader && window === top) void client.check([], true);
      changed();
    }

    followSettings(apply);
    onMessage("revealAll", () => reader?.revealAll());
    // The page is restored when the extension is switched off or removed. Asking is what notices.
    const timer = setInterval(() => script.isValid, 1000);
    script.onInvalidated(() => {
      clearInterval(timer);
      apply(null);
    });
  },
});
