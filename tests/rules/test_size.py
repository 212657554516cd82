import gzip

import brotli
import pytest
from samples import subjects

from artifactcheck import ArtifactCheckError


def check(project, budget, files, more=""):
    return project.rule("size", f'files = ["*.js"]\nmax = {budget}\n{more}', files)


@pytest.mark.parametrize(
    ("budget", "size"),
    [('"3kb"', 3000), ('"3 KB"', 3000), ('"1.5 KiB"', 1536), ('".002 MB"', 2000), ('"70 B"', 70), ("70", 70)],
)
def test_a_budget_holds_to_the_byte(project, budget, size):
    assert check(project, budget, {"a.js": "a" * size}).ok
    assert not check(project, budget, {"a.js": "a" * (size + 1)}).ok


@pytest.mark.parametrize("budget", ['"big"', '"3 kbit"', '"-1 kB"', "true", '"1,5 MB"'])
def test_what_is_no_size_is_refused(project, budget):
    with pytest.raises(ArtifactCheckError, match=r"rules\.R\.max: .* is not a size"):
        check(project, budget, {})


@pytest.mark.parametrize(("measure", "pack"), [("gzip", gzip.compress), ("brotli", brotli.compress)])
def test_compressed_sizes_are_those_of_the_highest_level(project, measure, pack):
    code = "".join(f"f({number * number});" for number in range(900)).encode()
    for slack, fits in ((0, True), (-1, False)):
        assert check(project, len(pack(code)) + slack, {"a.js": code}, f'measure = "{measure}"').ok == fits


def test_a_pass_shows_the_room_left_and_a_failure_the_largest_files(project):
    files = {"a.js": "a" * 300, "b.js": "b" * 900}
    assert check(project, 2000, files).rules[0].summary == "1.2 kB raw, 800 B left of the budget of 2 kB"
    [finding] = check(project, 1000, files).findings
    assert finding.message.endswith("200 B over the budget of 1 kB; largest: b.js (900 B), a.js (300 B)")


def test_a_budget_for_each_file(project):
    files = {"a.js": "a" * 600, "b-C3IQ0GJt.js": "b" * 601}
    assert subjects(check(project, 600, files, 'per = "file"')) == ["b-[hash].js"]
