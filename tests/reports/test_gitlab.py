import json

import pytest
from sample_reports import CDN, HOSTILE, MISSING_BUILD, dirty_report, report_of, report_saying, what_acts_in_a_log

from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.reports import gitlab


def test_a_cause_is_one_item():
    items = json.loads(gitlab.render(dirty_report()))
    assert [(item["check_name"], item["severity"], item["location"]) for item in items] == [
        ("BA1", "major", {"path": "web/src/main.js", "lines": {"begin": 13}}),
        ("BA2", "major", {"path": "web/dist/index.html", "lines": {"begin": 1}}),
        ("source-maps", "minor", {"path": "web/dist/app.js.map", "lines": {"begin": 1}}),
    ]
    assert items[0]["description"].startswith(CDN.message)
    assert "and 1 more place" in items[0]["description"]
    assert len({item["fingerprint"] for item in items}) == 3


def test_a_path_has_no_leading_dot():
    items = json.loads(gitlab.render(dirty_report(dist_in_repository=".")))
    assert items[-1]["location"]["path"] == "app.js.map"


def test_only_a_clean_build_is_an_empty_list():
    assert json.loads(gitlab.render(report_of())) == []
    (item,) = json.loads(gitlab.render_error(MISSING_BUILD))
    assert item["severity"] == "blocker"
    assert "web/dist is missing" in item["description"]


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_text_from_a_build_stays_text(text):
    for output in (gitlab.render(report_saying(text)), gitlab.render_error(ArtifactCheckError(text))):
        (item,) = json.loads(output)
        assert what_acts_in_a_log(output) == what_acts_in_a_log(item["description"]) == []
