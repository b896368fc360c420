"""The plugin inside Debian's WordPress, with MariaDB and PHP's own web server."""

import getpass
import html
import re
import shutil
import subprocess
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import httpx
import pytest

from biasly.pages.serving import free_port
from biasly.review.store.labelled import decided_texts
from tests.review.helpers import CALM, HATEFUL, SECRET
from tests.serving import wait_until

ROOT = Path(__file__).parents[2]
PLACES = [ROOT / "build/wordpress/usr/share/wordpress", Path("/usr/share/wordpress")]
PHP = ["php", "-d", "sendmail_path=true", "-d", "opcache.enable_cli=1"]
CONFIG = """<?php
define('DB_NAME', 'wordpress'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{socket}'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}'); define('WP_SITEURL', '{url}'); define('DISABLE_WP_CRON', true);
define('WP_HTTP_BLOCK_EXTERNAL', true); define('WP_ACCESSIBLE_HOSTS', '127.0.0.1');
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
"""
INSTALL = """
require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Blog', 'lead', 'lead@example.org', false, '', 'word');
update_option('comment_previously_approved', 0);
update_option('active_plugins', ['biasly.php']);
"""
NO_FLOOD_CHECK = "<?php add_filter('comment_flood_filter', '__return_false', 99);"

_numbers = count()


class WordPress(httpx.Client):
    def php(self, code, before=""):
        script = f"$_SERVER['HTTP_HOST'] = '127.0.0.1'; {before} require 'wp-load.php'; {code}"
        done = subprocess.run([*PHP, "-r", script], cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def is_up(self):
        with suppress(httpx.ConnectError):
            return self.get("/readme.html").is_success

    def comment(self, text):
        """Post as a visitor, and give the comment's id and whether the public can see it."""
        fields = {"comment_post_ID": 1, "comment": text, "author": f"Visitor {next(_numbers)}"}
        url = self.base_url.join("/wp-comments-post.php")
        posted = httpx.post(url, data=fields | {"email": "visitor@example.org"}, timeout=60)
        number = int(posted.headers["Location"].rpartition("#comment-")[2])
        return number, self.is_public(number)

    def is_public(self, number):
        params = {"rest_route": f"/wp/v2/comments/{number}"}
        return httpx.get(self.base_url, params=params, timeout=60).is_success

    def save_settings(self, **settings):
        """Fill in Settings, Discussion, and give the result of the plugin's test comment."""
        page = self.get("/wp-admin/options-discussion.php").text
        nonce = re.search(r'name="_wpnonce" value="(\w+)"', page)[1]
        form = {"option_page": "discussion", "action": "update", "_wpnonce": nonce}
        self.post("/wp-admin/options.php", data=form | settings)
        page = self.get("/wp-admin/options-discussion.php").text
        return re.search(r'id="biasly-test"><strong>(.*?)<', page)[1]

    def pending(self):
        return self.get("/wp-admin/edit-comments.php", params={"comment_status": "moderated"}).text

    def click(self, action, number):
        links = re.findall(r"comment\.php\?[^'\"]+", html.unescape(self.pending()))
        (link,) = {one for one in links if f"action={action}&" in one and f"c={number}&" in one}
        assert self.get(f"/wp-admin/{link}").is_redirect


@pytest.fixture(scope="module")
def wordpress(require, tmp_path_factory):
    source = next((place for place in PLACES if place.exists()), None)
    mariadb = shutil.which("mariadbd") or shutil.which("/usr/sbin/mariadbd")
    require(source and mariadb and shutil.which("php"), "Install WordPress as .ci/run does.")
    folder, port = tmp_path_factory.mktemp("wp"), free_port("127.0.0.1", 0)
    site, socket, url = folder / "site", folder / "socket", f"http://127.0.0.1:{port}"
    unused = shutil.ignore_patterns("*.js", "*.css", "*.png", "*.gif", "*.svg")
    shutil.copytree(source, site, symlinks=True, ignore=unused)
    (site / "wp-config.php").write_text(CONFIG.format(socket=socket, url=url))
    shutil.copy(ROOT / "integrations/wordpress/biasly.php", site / "wp-content/plugins")
    (site / "wp-content/mu-plugins").mkdir()
    (site / "wp-content/mu-plugins/flood.php").write_text(NO_FLOOD_CHECK)
    (folder / "data/wordpress").mkdir(parents=True)

    with ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("w"))

        def start(*command):
            process = subprocess.Popen(command, cwd=site, stdout=log, stderr=log)
            stack.enter_context(process)
            stack.callback(process.kill)

        start(
            *(mariadb, "--no-defaults", f"--datadir={folder}/data", f"--socket={socket}"),
            *(f"--user={getpass.getuser()}", "--skip-networking", "--skip-grant-tables"),
            *("--skip-innodb", "--default-storage-engine=MyISAM"),
        )
        wordpress = stack.enter_context(WordPress(base_url=url, timeout=60))
        wordpress.folder, read_log = site, (folder / "log").read_text
        wait_until(lambda: "ready for connections" in read_log(), read_log)
        wordpress.php(INSTALL, before="define('WP_INSTALLING', true);")
        start(*PHP, "-S", f"127.0.0.1:{port}")
        wait_until(wordpress.is_up, read_log)
        assert wordpress.post("/wp-login.php", data={"log": "lead", "pwd": "word"}).is_redirect
        yield wordpress
        assert "biasly.php" not in read_log()  # no warning or notice comes from the plugin


def test_a_comment_waits_in_wordpresss_queue_and_the_decision_comes_back(server, wordpress):
    assert "It works" in wordpress.save_settings(biasly_url=server.url, biasly_secret=SECRET)
    calm, is_calm_public = wordpress.comment(f'{CALM} It\'s "on".')
    kept, is_kept_public = wordpress.comment(f"<blockquote>{HATEFUL}</blockquote>")
    trashed, is_trashed_public = wordpress.comment(f"{HATEFUL} That's all.")
    assert (is_calm_public, is_kept_public, is_trashed_public) == (True, False, False)
    assert wordpress.pending().count("Flagged by Biasly: ") == 2

    wordpress.click("approvecomment", kept)
    wordpress.click("trashcomment", trashed)
    assert wordpress.is_public(kept)
    item = server.get(f"/v1/items/wordpress:127.0.0.1:{wordpress.base_url.port}/{kept}").json()
    assert (item["status"], item["moderator"]) == ("approved", "lead (WordPress)")
    assert not item["waiting"]
    assert list(decided_texts(str(server.database)))[-1] == (f"{HATEFUL} That's all.", True)

    wordpress.php(f"wp_update_comment(['comment_ID' => {calm}, 'comment_content' => '{HATEFUL}']);")
    assert not wordpress.is_public(calm)


def test_when_the_server_fails_comments_are_held_unless_the_site_chooses_otherwise(
    server, wordpress
):
    settings = {"biasly_url": server.url, "biasly_secret": "wrong"}
    assert "failed the test: HTTP 401" in wordpress.save_settings(**settings)
    assert not wordpress.comment(CALM)[1]
    assert "Biasly could not check this comment" in wordpress.pending()
    wordpress.save_settings(**settings, biasly_fail_open=1, disallowed_keys="marmalade")
    assert wordpress.comment(CALM)[1]
    number, _ = wordpress.comment("Buy marmalade.")
    assert wordpress.php(f"echo wp_get_comment_status({number});") == "trash"
