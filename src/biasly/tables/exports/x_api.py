"""Pages from version 2 of X's API, as twarc and Tweepy save them."""

from collections.abc import Iterator

from biasly.tables.exports.export import Entry, Fields, JsonExport, LeftOut, message, unescaped
from biasly.tables.nested import get_nested
from biasly.tables.read.json_documents import first_object, items_of, loaded


class XPages(JsonExport):
    platform, recognised = "X's API", "pages from X's API"

    @staticmethod
    def recognises(document: Fields) -> bool:
        data, count = document.get("data"), get_nested(document, ["meta", "result_count"])
        post = data if isinstance(data, dict) else first_object(data)
        if not post:
            return count is not None and document.keys() <= {"data", "meta", "errors", "__twarc"}
        is_from_x = count is not None or "includes" in document or "edit_history_tweet_ids" in post
        return is_from_x and {"id", "text"} <= post.keys()

    def read(self, document: Fields, line: int) -> Iterator[Entry]:
        includes = document.get("includes") or {}
        users = {user["id"]: user.get("username") for _, user in items_of(includes.get("users"))}
        data = document.get("data")
        posts = [loaded(data, self.path, line)] if isinstance(data, dict) else data
        for number, post in self.objects(posts, line):
            # The text of a long post is cut short, and given whole beside it.
            text = get_nested(post, ["note_tweet", "text"]) or post.get("text")
            fields = {
                "text": text and unescaped(text),
                "author": users.get(post.get("author_id")) or post.get("author_id"),
                "date": post.get("created_at"),
                "thread": post.get("conversation_id"),
            }
            yield message(number, fields, post)
        for _ in items_of(includes.get("tweets")):
            yield LeftOut("posts that the results only refer to, in includes.tweets.*.text")
