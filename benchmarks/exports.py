"""`biasly scan` on each kind of export at two sizes, beside a program that loads the file whole."""

import json
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.command import run_command
from benchmarks.footprint import measure

# One text, which a scan scores once, so that the time and the memory are the reader's.
_TEXT = "The hall is booked for the fair, and there is room for twelve more stalls. " * 3
_SLACK_MESSAGES_A_DAY = 500
_LOAD_JSON = "import json, sys; json.load(open(sys.argv[1]))"
_LOAD_XML = "import sys, xml.etree.ElementTree as tree; tree.parse(sys.argv[1])"
_LOAD_LINES = "import sys; open(sys.argv[1]).readlines()"
_LOAD_ZIP = (
    "import json, sys, zipfile; files = zipfile.ZipFile(sys.argv[1]); "
    "[json.load(files.open(name)) for name in files.namelist()]"
)


def _forum(path: Path, rows: int) -> None:
    posts = [{"id": n, "body": _TEXT} for n in range(rows)]
    path.write_text(json.dumps({"threads": [{"posts": posts, "title": "Fair"}]}))


def _telegram(path: Path, rows: int) -> None:
    sent = {"type": "message", "date": "2024-05-17T08:00:00", "from": "A", "text": [_TEXT]}
    chat = {"name": "Fair", "type": "group", "messages": [{"id": n} | sent for n in range(rows)]}
    path.write_text(json.dumps({"chats": {"list": [chat]}}, indent=1))


def _slack(path: Path, rows: int) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("channels.json", "[]")
        for first in range(0, rows, _SLACK_MESSAGES_A_DAY):
            numbers = range(first, min(rows, first + _SLACK_MESSAGES_A_DAY))
            day = [{"type": "message", "text": _TEXT, "ts": f"{1715932800 + n}.0"} for n in numbers]
            archive.writestr(f"channel{first}/2024-05-17.json", json.dumps(day))


def _disqus(path: Path, rows: int) -> None:
    posts = (f'<post id="{n}"><message>{_TEXT}</message></post>\n' for n in range(rows))
    path.write_text(f"<disqus>{''.join(posts)}</disqus>")


def _whatsapp(path: Path, rows: int) -> None:
    path.write_text(f"17/05/2024, 08:00 - A: {_TEXT}\n" * rows)


def _captions(path: Path, rows: int) -> None:
    path.write_text("WEBVTT\n\n" + f"00:01.000 --> 00:02.000\n{_TEXT}\n\n" * rows)


_EXPORTS: dict[str, tuple[Callable[[Path, int], None], str]] = {
    "forum.json": (_forum, _LOAD_JSON),
    "telegram.json": (_telegram, _LOAD_JSON),
    "slack.zip": (_slack, _LOAD_ZIP),
    "disqus.xml": (_disqus, _LOAD_XML),
    "whatsapp.txt": (_whatsapp, _LOAD_LINES),
    "captions.vtt": (_captions, _LOAD_LINES),
}


@click.command(help=__doc__)
@click.option("--rows", type=click.IntRange(min=10), default=200_000, help="In the larger files.")
def main(rows: int) -> None:
    click.echo("| File | Rows | Size | Seconds | Peak memory | Loading it whole |")
    click.echo("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        for name, (write, load_whole) in _EXPORTS.items():
            for count in (rows // 10, rows):
                write(path := Path(folder, name), count)
                scan = measure(["scan", str(path), "-o", f"{folder}/scanned.csv"], count)
                whole = measure([str(path)], count, program=[sys.executable, "-c", load_whole])
                click.echo(
                    f"| `{name}` | {count:,} | {path.stat().st_size / 1e6:.0f} MB "
                    f"| {scan.seconds:.1f} | {scan.megabytes:.0f} MB | {whole.megabytes:.0f} MB |"
                )


if __name__ == "__main__":
    run_command(main)
