import subprocess
import sys

# A label is added to the table before the corpus's modules read it.
WITH_A_NEW_LABEL = """
from biasly.detect.labels import LABELS, LabelSpec
LABELS["fatphobia"] = LabelSpec("Hate aimed at body size.", parent="hate")

from biasly.corpus.gold_labels import label_for_column, parse_label
from biasly.corpus.judgement import join_kinds
from biasly.corpus.labelling.templates import render_form
assert label_for_column("is_fatphobia") == "fatphobia"
assert parse_label("not fatphobia", "fatphobia") is False
assert join_kinds(3, ["fatphobia"]) == "fatphobia"
print(render_form("page.html"))
"""


def test_a_new_kind_of_hate_reaches_the_page_from_the_table_of_labels():
    page = subprocess.check_output([sys.executable, "-X", "utf8", "-c", WITH_A_NEW_LABEL]).decode()
    assert 'value="fatphobia" data-key="a"' in page  # F goes forward
    assert "Hate aimed at body size." in page
