import base64

import pytest
from samples import CDN, source_map

CODE = 'a();\nb("https://unpkg.com/a")\n'
MAP = source_map("../src/a.js", "../node_modules/@x/loader/i.js", mappings="AAAA;ACEA")
INLINE = "data:application/json;base64," + base64.b64encode(MAP.encode()).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_column_counts_code_points_however_the_page_was_saved(project, encoding, line_end):
    page = f"<title>t</title>{line_end}é😀<SCRIPT SRC=https://unpkg.com/a></SCRIPT>"
    (finding,) = project.check({"index.html": page.encode(encoding)}, CDN).findings
    assert (finding.line, finding.column, finding.excerpt.match) == (2, 15, "https://unpkg.com/a")


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": CODE + "//# sourceMappingURL=maps/m.map", "maps/m.map": MAP},
        {"a.js": CODE + f"//# sourceMappingURL={INLINE}"},
        {"a.js": CODE, "a.js.map": MAP},
    ],
    ids=["linked", "inline", "beside"],
)
def test_a_source_map_names_the_line_and_the_package(project, files):
    origin = project.check(files, CDN).findings[0].origin
    assert (origin.source.endswith("@x/loader/i.js"), origin.line, origin.package) == (True, 3, "@x/loader")


@pytest.mark.parametrize("broken", ["", "[]", '{"mappings":"!', source_map("a.js", mappings="AAAA;AzzzA")])
def test_a_broken_map_costs_the_origin_and_not_the_finding(project, broken):
    (finding,) = project.check({"a.js": CODE, "a.js.map": broken}, CDN).findings
    assert (finding.line, finding.origin) == (2, None)
