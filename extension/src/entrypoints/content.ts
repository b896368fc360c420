import { defineContentScript } from "wxt/utils/define-content-script";
import { onMessage } from "@/messages";
import { Client } from "@/page/client";
import { PageFilter } from "@/reading/page-filter";
import { watchSettings, type Settings } from "@/settings";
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
    // A frame takes its top page's site, so that pausing a site pauses its frames too.
    const site = URL.parse([...location.ancestorOrigins].at(-1) ?? location.href)?.hostname ?? "";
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
      client = new Client(controller.signal, changed, site);
      if (!active?.reading) filter?.restore();
      filter = active?.reading ? new PageFilter(client, active, filter) : undefined;
      drafts = active?.writing ? new DraftWatcher(client) : undefined;
      // An empty request starts loading the model while the page loads.
      if (filter && window === top) void client.check([], true);
      changed();
    }

    watchSettings(apply);
    onMessage("revealAll", () => filter?.revealAll());
    // Restore the page if the extension is disabled or removed. WXT notices only when it is polled.
    const timer = setInterval(() => script.isValid, 1000);
    script.onInvalidated(() => {
      clearInterval(timer);
      apply(null);
    });
  },
});
