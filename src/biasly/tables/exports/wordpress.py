"""WordPress's export (WXR): an RSS feed whose items hold their comments, in HTML."""

from collections.abc import Iterator

from biasly.tables.exports.export import Entry, Export, LeftOut, message
from biasly.tables.read.xml_stream import read_elements

_ITEM = "rss/channel/item"
_COMMENT = f"{_ITEM}/comment"
_STATUSES = {"0": "pending", "1": "approved"}  # "spam" and "trash" name themselves
_NO_DATE = "0000-00-00 00:00:00"


class WordPress(Export):
    recognised, markup = "a WordPress export", "html"

    def entries(self) -> Iterator[Entry]:
        item: dict[str, str] = {}
        comment: dict[str, str] = {}
        text_path = f"{_COMMENT}/comment_content"
        for element in read_elements(self.path, self.options.encoding, whole=text_path):
            holder, _, name = element.path.rpartition("/")
            if element.path == _COMMENT:
                yield _comment(element.line, comment, item)
                comment = {}
            elif element.path == _ITEM:
                yield LeftOut("the site's own posts and pages", bool(item.get("encoded")))
                item = {}
            elif holder == _COMMENT:
                comment[name.removeprefix("comment_")] = element.text
            elif holder == _ITEM and element.text:
                item.setdefault(name, element.text)


def _comment(line: int, comment: dict[str, str], item: dict[str, str]) -> Entry:
    if comment.get("type") in ("pingback", "trackback"):
        return LeftOut("pingbacks and trackbacks")
    dates = (comment.get(key, _NO_DATE) for key in ("date", "date_gmt"))
    status = comment.get("approved", "")
    fields = {
        "id": comment.get("id"),
        "author": comment.get("author"),
        "date": next((date for date in dates if date not in ("", _NO_DATE)), None),
        "thread": item.get("post_id") or item.get("link") or item.get("title"),
        "thread_title": item.get("title"),
        "reply_to": None if comment.get("parent") == "0" else comment.get("parent"),
        "text": comment.get("content", ""),
        "status": _STATUSES.get(status, status or None),
    }
    return message(line, fields)
