import gzip
import threading

import pytest

from biasly.corpus.collect.news import validate_site
from biasly.corpus.collect.sites import PRESETS
from tests.corpus.sites import article, sentence, serving


def test_a_crawl_obeys_robots_txt_and_stays_on_its_hosts(site, run_process, exported):
    with serving() as elsewhere:
        links = ["/a?utm_source=x", "/a#top", "/private/b", "/moved", "/hidden", "/photo", "/gone"]
        site.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.1",
            "/": article("home", links=[*links, f"{elsewhere.url}/linked"]),
            "/a": article("a", [sentence(1), f"@someone {sentence(2)}"], ["/deep"]),
            "/private/b": article("b"),
            "/moved": (302, {"Location": f"{elsewhere.url}/redirected"}, ""),
            "/hidden": article("hidden", head='<meta name="ROBOTS" content="noindex">'),
            "/photo": (200, {"Content-Type": "image/png"}, b"\x89PNG\0"),
            "/deep": article("deep"),
        }
        status, output = run_process(
            "crawl", site.url, "--delay", 0, "--depth", 1, "--source", "town"
        )
        assert (status, elsewhere.asked) == (0, []), output
    assert site.asked == ["/robots.txt", "/", "/a", "/moved", "/hidden", "/photo", "/gone"]
    assert site.times[-1] - site.times[0] > 0.4  # five delays between the six pages
    assert "Pages that robots.txt forbids: 1" in output
    rows = exported()
    assert {row["address"].removeprefix(site.url) for row in rows} == {"/", "/a", "/a#1", "/a#2"}
    assert [row["text"] for row in rows[-2:]] == [sentence(1), f"@user {sentence(2)}"]
    assert (len(rows), rows[0]["source"]) == (14, "town")
    assert "secret_name" not in str(rows)


def test_feeds_and_sitemaps_are_read_and_a_later_crawl_fetches_what_is_new(
    site, run_process, exported
):
    def feed(*paths):
        items = "".join(f"<item><link>{site.url}{path}</link></item>" for path in paths)
        return f'<?xml version="1.0"?><rss version="2.0"><channel>{items}</channel></rss>'

    urls = "".join(f"<url><loc>{site.url}/{path}</loc></url>" for path in ("news/2", "about"))
    maps = f"<sitemap><loc>{site.url}/1.xml.gz</loc></sitemap>"
    site.pages = {
        f"/news/{n}": article(n, [f"{sentence(n)}<br>{sentence(-n)}"]) for n in (1, 2, 3)
    } | {
        "/feed": feed("/news/1"),
        "/sitemap.xml": f"<sitemapindex>{maps}</sitemapindex>",
        "/1.xml.gz": gzip.compress(f"<urlset>{urls}</urlset>".encode()),
        "/about": article("about"),
    }
    command = ["crawl", f"{site.url}/feed", f"{site.url}/sitemap.xml", "--delay", 0]
    assert "does not match --articles: 3" in run_process(*command, "--articles", "/mistaken/")[1]
    command += ["--articles", "/news/", "--comments", ".comment-content"]
    status, output = run_process(*command)
    assert (status, "Warning" in output) == (0, False)
    addresses = [row["address"].removeprefix(f"{site.url}/news/") for row in exported()]
    assert addresses == ["1"] * 6 + ["1#1"] * 2 + ["2"] * 6 + ["2#1"] * 2
    site.pages["/feed"] = feed("/news/3", "/news/1")
    assert run_process(*command)[0] == 0
    assert (len(exported()), site.asked.count("/news/1")) == (24, 2)
    site.pages["/news/1"] = article(1, [sentence("later")])
    assert "Sentences added: 1" in run_process(*command, "--refetch")[1]


def test_a_killed_crawl_resumes_to_the_same_corpus(
    site, new_database, start, run_process, exported
):
    reached, killed = threading.Event(), threading.Event()
    shared = sentence("shared", "long", "and", "much", "repeated", "wet", "spring")
    for n in range(12):
        comments = [sentence(n), shared.replace(".", f" {'x' * (n + 1)}.")]
        site.pages[f"/{n}"] = article(n, comments, [f"/{2 * n + 1}", f"/{2 * n + 2}", "/0"])
    page = site.pages["/5"]
    site.pages["/5"] = lambda _: (reached.set(), killed.wait(60), page)[-1]
    cut, whole = new_database(), new_database()
    command = [
        "crawl",
        f"{site.url}/0",
        "--delay",
        "0",
        "--depth",
        "9",
        "--max-pages",
        "10",
        "--db",
    ]

    process = start("corpus", *command, cut)
    assert reached.wait(60)
    process.kill()
    process.wait()
    killed.set()
    assert "Resuming after 5 pages" in run_process(*command, cut)[1]
    assert site.asked.count("/1") == 1
    assert "Sentences left out as near duplicates: 9" in run_process(*command, whole)[1]
    assert exported("--db", cut) == exported("--db", whole)


@pytest.mark.parametrize(
    ("pages", "complaint"),
    [
        ({"/robots.txt": (503, {}, "")}, "cannot be read (status 503)"),
        ({"/": (429, {}, "")}, "longer --delay"),
        ({"/": (404, {}, "")}, "Check that address"),
    ],
)
def test_a_site_in_trouble_is_left_alone(pages, complaint, site, run_process):
    site.pages = pages
    status, output = run_process("crawl", site.url, "--delay", 0)
    assert (status, complaint in output) == (2, True), output
    assert site.asked.count("/") == ("/" in pages)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["file:///notes.txt"], "not a web address"),
        (["http://127.0.0.1:1", "--articles", "("], "regular expression"),
        (["http://127.0.0.1:1", "--comments", "p >"], "CSS selector"),
    ],
)
def test_a_mistake_is_named_before_any_request(arguments, complaint, biasly):
    result = biasly("corpus", "crawl", *arguments)
    assert (result.exit_code, complaint in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("name", "story", "index"),
    [
        ("foxnews", "foxnews.com/politics/council-opens-library", "foxnews.com/category/us/a-b"),
        ("breitbart", "breitbart.com/politics/2024/05/20/a-library/", "breitbart.com/politics/"),
    ],
)
def test_presets_tell_stories_from_lists(name, story, index):
    site = validate_site(PRESETS[name])
    assert f"{name}.com" in site.hosts
    assert site.articles.search(f"https://www.{story}")
    assert not site.articles.search(f"https://www.{index}")
