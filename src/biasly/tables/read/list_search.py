"""Finds which lists of a nested file hold its messages, by their names and by their words."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from biasly.tables.nested import EVERY
from biasly.tables.read.json_documents import is_list, items_of
from biasly.tables.schema import Cell, ChoiceError
from biasly.tables.text_column import header_matches, normalise_name

Steps = tuple[str, ...]

_MAX_PATHS, _MAX_CHOICES = 20_000, 8
# All of these are normalised names.
_REPLIES = set("answers children comments posts replies responses subcomments".split())
PAGES = set("data edges hits items list node nodes records results rows value values".split())
_CONVERSATIONS = _REPLIES | PAGES | {"conversation", "conversations", "messages", "turns"}
_TITLES = {"description", "name", "subject", "title", "topic"}
# Lists of things that come with a message or a page, and are no messages themselves.
_EXTRAS = set(
    """annotations attachments blocks buttons embeds emojis entities errors extendedentities facets
    files functions hashtags includes links media mentions poll reactions symbols tags textentities
    toolcalls tools urls users warnings""".split()
)
_ENVELOPE = {"code", "ok", "status", "success"}  # beside these, "message" is the server's own
_AN_ID = re.compile(r"\d+|(?=(?:\D*\d){3})[\w:-]{10,}")
_A_TIME = re.compile(r"\d:\d\d")


class TextPath(NamedTuple):
    to_message: Steps  # empty for a document that is a message itself, and else ends in *
    to_text: Steps  # from the message. Empty in a list of bare texts.

    @classmethod
    def of(cls, steps: Steps) -> "TextPath":
        end = len(steps) - steps[::-1].index(EVERY) if EVERY in steps else 0
        return cls(steps[:end], steps[end:])

    @property
    def steps(self) -> Steps:
        return self.to_message + self.to_text

    @property
    def name(self) -> str:
        return next((step for step in reversed(self.steps) if step != EVERY), "")

    @property
    def has_usual_name(self) -> bool:
        # ShareGPT's chats keep each turn's text in "value".
        is_turn = self.steps[-3:] == ("conversations", EVERY, "value")
        return is_turn or _is_usual(self.name)

    @property
    def is_extra(self) -> bool:
        is_named_so = not _EXTRAS.isdisjoint(map(normalise_name, self.steps[:-1]))
        return is_named_so and self.list_name not in ("comments", "messages", "posts", "replies")

    @property
    def list_name(self) -> str:
        return normalise_name(TextPath(self.to_message, ()).name)

    def is_inside(self, other: "TextPath") -> bool:
        depth = len(other.to_message)
        return len(self.to_message) > depth and self.to_message[:depth] == other.to_message

    def __str__(self) -> str:
        return ".".join(self.steps)


@dataclass(slots=True)
class Texts:
    count: int = 0
    spaces: int = 0  # or as many as its words would have, in a script that has none

    @property
    def is_prose(self) -> bool:
        return self.spaces >= 1.5 * self.count


def is_in_pieces(holder: dict[str, Cell], key: str) -> bool:
    """Whether this list is one text, as a chat model's turn with a picture in it is."""
    is_turn = "role" in holder or "content_type" in holder
    return key in ("content", "parts") and is_turn and is_list(holder[key])


class Survey:
    """Every place where a file has texts."""

    def __init__(self, documents: Iterable[dict[str, Cell]]) -> None:
        self._found: defaultdict[Steps, Texts] = defaultdict(Texts)
        self._root_keys: set[str] = set()
        for document in documents:
            self._root_keys.update(_ENVELOPE.intersection(document), {"id"}.intersection(document))
            self._add((), document)
        self.texts = {TextPath.of(steps): texts for steps, texts in self._found.items()}
        self._likely = self._likely_by_list()

    def _add(self, steps: Steps, value: Cell) -> None:
        if isinstance(value, str):
            spaces = value.count(" ") if value.isascii() else max(value.count(" "), len(value) // 8)
            if spaces and len(value) < 40 and _A_TIME.search(value):
                spaces = 0
            if steps in self._found or len(self._found) < _MAX_PATHS:
                texts = self._found[steps]
                texts.count += bool(value)
                texts.spaces += spaces
        elif isinstance(value, dict):
            for key, member in value.items():
                if isinstance(member, str):
                    self._add((*steps, key), member)
                elif is_in_pieces(value, key):
                    self._add((*steps, key), joined(member))
                elif isinstance(member, dict) or is_list(member):
                    self._add((*steps, EVERY if _AN_ID.fullmatch(key) else key), member)
        else:
            for _, item in items_of(value):
                self._add((*steps, EVERY), item)

    def _likely_by_list(self) -> list[TextPath]:
        """In each list, the fields that could be its items' text. The outermost come first."""
        by_list: defaultdict[Steps, list[TextPath]] = defaultdict(list)
        for path, texts in self.texts.items():
            is_words = texts.count and texts.is_prose
            is_ids = not (path.to_text or texts.spaces) and len(self.texts) > 1
            if (is_words or path.has_usual_name) and not (is_ids or path.is_extra):
                by_list[path.to_message].append(path)
        likely = []
        for to_message in sorted(by_list, key=len):
            paths = by_list[to_message]
            best = min(paths, key=_rank)
            likely += [p for p in paths if _rank(p) == _rank(best) or self._outweighs(p, best)]
        return likely

    def _outweighs(self, path: TextPath, best: TextPath) -> bool:
        """A usual name counts for little if it lies deep in only a few of the items."""
        own, other = self.texts[path], self.texts[best]
        return len(best.to_text) > 1 and own.count > 2 * other.count and own.spaces > other.spaces

    def choices(self) -> list[TextPath]:
        return sorted(self._likely, key=lambda path: -self.texts[path].spaces)[:_MAX_CHOICES]

    def describe(self, paths: Iterable[TextPath]) -> str:
        return ", ".join(f"{path} ({self.texts[path].count:,})" for path in paths)

    def unread(self, read: Iterable[TextPath]) -> list[TextPath]:
        """The lists of texts that are none of these."""
        read = list(read)
        return [
            path
            for path in self._likely
            if path.to_message
            and self.texts[path].count
            and (path.has_usual_name or not any(other.is_inside(path) for other in read))
            and not any(matches(other.to_message, path.to_message) for other in read)
        ]

    def find_messages(self, file_name: str, *, is_one_object: bool) -> list[TextPath]:
        """The messages' path and then their replies', or nothing if no list holds texts."""
        likely = self._likely
        if not any(path.to_message for path in likely):
            return []
        if self._root_keys & _ENVELOPE and "id" not in self._root_keys:
            likely = [path for path in likely if path.steps != ("message",)]
        named = [path for path in likely if path.has_usual_name]
        # A text deep inside the document is a message only if all the others reply to it.
        pool = [
            path
            for path in named or [path for path in likely if path.to_message or not is_one_object]
            if path.to_message
            or len(path.to_text) == 1
            or all(other == path or _replies_to(other, path) for other in named)
        ]
        first = pool[0]
        replies = {p.to_message: p for p in reversed(likely) if _replies_to(p, first)}
        read = [first, *reversed(replies.values())]
        rivals = [p for p in likely if p not in read and self._rivals(p, read, is_one_object)]
        if rivals:
            paths = sorted([first, *rivals], key=lambda path: -self.texts[path].spaces)
            del paths[_MAX_CHOICES:]
            problem = f"{file_name} could hold its texts in any of: {self.describe(paths)}."
            raise ChoiceError(problem, list(map(str, paths)))
        return read

    def _rivals(self, other: TextPath, read: list[TextPath], is_one_object: bool) -> bool:
        """Whether a user could as well mean `other`."""
        first = read[0]
        has_more_words = self.texts[other].spaces > sum(self.texts[path].spaces for path in read)
        if other.to_message == first.to_message:
            return True
        if not other.to_message or first.is_inside(other):  # such as a thread's title
            is_plain = first.has_usual_name and (
                first.list_name in _CONVERSATIONS or normalise_name(other.name) in _TITLES
            )
            return has_more_words and not is_plain
        is_inside = bool(first.to_message) and other.is_inside(first)
        if not first.has_usual_name:
            return has_more_words or not is_inside
        if not (first.to_message or is_one_object):  # a plain table, unless its rows are pages
            return has_more_words and normalise_name(other.to_message[0]) in PAGES
        return other.has_usual_name and not is_inside


def matches(wanted: Steps, found: Steps) -> bool:
    """Whether a user's path takes in one that a survey found, where * may stand for any key."""
    return len(wanted) == len(found) and all(
        step in (EVERY, other) or (other == EVERY and _AN_ID.fullmatch(step))
        for step, other in zip(wanted, found, strict=True)
    )


def joined(pieces: Cell, separator: str = "\n") -> str:
    """The text of a list of pieces, each a text or an object that may have one."""
    texts = (item.get("text") if isinstance(item, dict) else item for _, item in items_of(pieces))
    return separator.join(text for text in texts if isinstance(text, str))


@lru_cache(maxsize=1024)
def _is_usual(name: str) -> bool:
    return header_matches(name, None) or normalise_name(name) in ("replies", "textoriginal")


def _rank(path: TextPath) -> tuple[bool, int, bool]:
    if not path.has_usual_name:
        return True, 0, True
    return False, len(path.to_text), normalise_name(path.name) != "text"


def _replies_to(path: TextPath, message: TextPath) -> bool:
    between = {normalise_name(step) for step in path.to_message[len(message.to_message) :]}
    is_text = path.has_usual_name or path.to_text == message.to_text
    # A training set's row may have a chat twice: as "messages", and as one formatted "text".
    names = _REPLIES | {"messages"} if message.to_message else _REPLIES
    is_reply = between & names and between <= names | PAGES | {EVERY}
    return bool(path.is_inside(message) and is_reply and is_text)
