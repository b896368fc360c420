import { defineContentScript } from "wxt/utils/define-content-script";
import { onMessage } from "@/messages";
import { Client } from "@/page/client";
import { shieldControls } from "@/page/controls";
import { PageFilter } from "@/reading/page-filter";
import { type Settings, watchCorrections, watchSettings } from "@/settings";
import { reportStatus } from "@/status";
import { DraftWatcher } from "@/writing/draft-watcher";

const NO_COUNTS = { found: 0, waiting: 0, tooLong: 0 };

export default defineContentScript({
  matches: ["http://*/*", "https://*/*"],
  allFrames: true,
  matchAboutBlank: true,
  matchOriginAsFallback: true,
  runAt: "document_start",
  noScriptStartedPostMessage: true,
  main(script) {
    shieldControls(script.signal);
    // A frame takes its top page's site, so that pausing a site pauses its frames too.
    const origin = Array.from(location.ancestorOrigins).at(-1) ?? location.href;
    const site = URL.parse(origin)?.hostname ?? "";
    let controller = new AbortController();
    let applied: string | undefined;
    let client: Client | undefined,
      filter: PageFilter | undefined,
      drafts: DraftWatcher | undefined;

    const changed = reportStatus(() => {
      const counts = filter?.counts ?? { ...NO_COUNTS, waiting: Number(!applied) };
      return {
        ...counts,
        site,
        paused: Boolean(applied) && !filter && !drafts,
        reading: !applied || Boolean(filter),
        tooLong: counts.tooLong + Number(drafts?.tooLong ?? false),
        nothingWanted: client?.nothingWanted ?? false,
        failure: client?.failure ?? null,
      };
    });

    function apply(settings: Settings | null) {
      const active = settings?.pausedSites.includes(site) ? null : settings;
      const summary = JSON.stringify(active && { ...active, pausedSites: [] });
      if (summary === applied) return;
      applied = summary;
      controller.abort();
      controller = new AbortController();
      client = active ? new Client(controller.signal, changed, site, active) : undefined;
      if (!active?.reading) filter?.removeMasks();
      filter = client && active?.reading ? new PageFilter(client, active, filter) : undefined;
      drafts = client && active?.writing ? new DraftWatcher(client) : undefined;
      // An empty request opens the engine while the page loads, if it is not open yet.
      if ((filter || drafts) && window === window.top) void client?.check([], true);
      changed();
    }

    watchSettings(apply);
    watchCorrections(() => {
      filter?.applyCorrections();
      drafts?.applyCorrections();
    });
    onMessage("revealAll", () => filter?.revealAll());
    // Restore the page if the extension is disabled or removed. WXT notices only when it is polled.
    const timer = setInterval(() => script.isValid, 1000);
    script.onInvalidated(() => {
      clearInterval(timer);
      apply(null);
    });
  },
});
