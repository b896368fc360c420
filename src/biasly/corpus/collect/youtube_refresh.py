"""Fetches stored YouTube comments by id, to renew the unchanged ones and expire the rest."""

import time
from urllib.parse import urlencode

from biasly.corpus.collect.youtube_api import UNAVAILABLE, DataApiSpider
from biasly.corpus.preprocess.documents import Document
from biasly.corpus.store.database import Corpus
from biasly.corpus.store.expiry import list_refreshable, set_refreshed
from biasly.database.sql import batched

_IDS_PER_CALL = 50  # the most that comments.list takes


class RefreshSpider(DataApiSpider):
    corpus: Corpus

    async def collect(self) -> None:
        stored = [(url.partition("&lc=")[2], key) for key, url in list_refreshable(self.corpus)]
        for batch in batched(stored, _IDS_PER_CALL):
            await self._refresh(batch)

    async def _refresh(self, batch: list[tuple[str, int]]) -> None:
        """Each comment's id comes with the hash of its stored text."""
        query = {"part": "snippet", "id": ",".join(dict(batch)), "textFormat": "plainText"}
        page, error = await self.call(f"{self.api}/comments?{urlencode(query)}")
        if error in (*UNAVAILABLE, "processingFailure") and len(batch) > 1:
            for half in (batch[::2], batch[1::2]):  # the error does not say which id is at fault
                await self._refresh(half)
        elif error and error not in UNAVAILABLE:
            self.counts[f"comments that YouTube failed to give ({error})"] += len(batch)
        else:
            texts = {c["id"]: c["snippet"].get("textDisplay", "") for c in page.get("items", [])}
            same = {key for name, key in batch if Document(texts.get(name, ""), "").key == key}
            changed = {key for _, key in batch} - same
            set_refreshed(self.corpus, same, time.time())
            set_refreshed(self.corpus, changed, 0)
            self.counts["comments refreshed"] += len(same)
            self.counts["comments edited or removed, for corpus expire to delete"] += len(changed)
