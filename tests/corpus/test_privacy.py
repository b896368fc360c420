import os
import subprocess
import sys
from pathlib import Path

from tests.corpus.sites import article, sentence

# It notes and refuses every look-up or connection that is not for the test's own site.
COMMANDS = """
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        if "127.0.0.1" not in repr(arguments):
            print("Unasked:", event, arguments)
            raise OSError("refused")

sys.addaudithook(refuse)
from biasly.cli import main

for command in sys.argv[1:]:
    assert not main(["corpus", *command.split()], standalone_mode=False)
"""


def test_commands_leave_no_file_elsewhere_and_open_no_other_connection(site, tmp_path_factory):
    site.pages["/"] = (200, {"Set-Cookie": "a=b; Domain=news.example"}, article("home"))
    Path("a.txt").write_text(sentence(1))
    home, temporary = map(tmp_path_factory.mktemp, ("home", "temporary"))
    environment = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    environment |= {"HOME": str(home), "TMPDIR": str(temporary)}
    commands = ["import a.txt", f"crawl {site.url} --delay 0", "rank", "stats", "delete 1 --yes"]
    commands += ["label-studio -o tasks.json", "export -o all.xlsx --min-judgements 0"]
    process = subprocess.run(
        [sys.executable, "-c", COMMANDS, *commands], env=environment, capture_output=True, text=True
    )
    assert (process.returncode, "Unasked" in process.stdout) == (0, False), process
    assert [*home.iterdir(), *temporary.iterdir()] == []


def test_no_output_overwrites_the_corpus(run, biasly):
    Path("a.txt").write_text(sentence(1))
    for command, db, output in (
        ("export", "corpus.csv", "corpus.csv"),
        ("stats", "corpus.html", "corpus.html"),
        ("label-studio", "corpus.json", "corpus.json"),
        ("label-studio", "tasks-config.xml", "tasks.json"),
    ):
        run("import", "a.txt", "--db", db)
        before = Path(db).read_bytes()
        result = biasly("corpus", command, "-o", output, "--db", db)
        assert (result.exit_code, db in result.stderr, Path(db).read_bytes()) == (2, True, before)
