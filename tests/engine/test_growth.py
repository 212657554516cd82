"""The work of a check grows in step with its input. Work is counted in function calls, so no test is timed."""

import cProfile
import json
import pstats

import pytest
from samples import CDN, PAGE, app, missing, source_map, subjects

import artifactcheck

SIZE = 60
MOST = 2.1  # twice the input adds 2 times the work if growth is linear, and 4 times if it is quadratic


def rule(kind, options=""):
    return f'[rules.R]\nkind = "{kind}"\n{options}\n'


def waivers_with_a_star_or_with_files(n):
    waiver = '[[waivers]]\nrule = "R"\nreason = "a"\nsubject = "%s"\nfiles = %s\n'
    policy = CDN + "".join(waiver % (f"unpkg.com/p{i}/*", []) + waiver % ("esm.sh/a", [f"f{i}.js"]) for i in range(n))
    files = {f"f{i}.js": f'f("https://unpkg.com/p{i}/a.js","https://esm.sh/a")' for i in range(n)}
    return files, policy, lambda report: (report.findings, len(report.waived)) == ((), 2 * n)


def required_and_forbidden_files(n):
    options = f"require = {[f'/f{i}.txt' for i in range(n + 1)]}\nforbid = {[f'g{i}.*' for i in range(n)]}"
    files = {f"f{i}.txt": "" for i in range(n)} | {"g7.txt": ""}
    return files, rule("files", options), lambda report: set(subjects(report)) == {f"/f{n}.txt", "g7.txt"}


def chunks_that_only_a_table_names(n):
    files = {f"w{i}-Ab3d{i:04}.js": "1" for i in range(n)}
    files["a.js"] = json.dumps([name[-11:-3] for name in files])
    return files, rule("chunk", 'name = "w*-[hash].js"'), lambda report: report.ok and not report.unchecked


def a_value_among_many_that_look_like_it(n):
    strings = "".join(f"""f('{{"version":{i},"name":"y"}}');""" for i in range(n))
    objects = "".join(f'function f{i}(){{var a={i};return{{version:a,name:"x"}}}}' for i in range(n))
    policy = rule("inlined-json", f'contains = {{ version = {n - 1}, name = "x" }}')
    return {"a.js": "JSON;" + strings + objects}, policy, lambda report: report.ok


def breaches_of_one_json_file(n):
    policy = rule("json", "[rules.R.expect]\n" + "".join(f'k{i} = "string"\n' for i in range(n)))
    files = {"a.json": json.dumps({f"k{i}": [] for i in range(n)}, indent=0)}
    return files, policy, lambda report: [each.line for each in report.findings] == list(range(2, n + 2))


def scripts_that_share_one_map(n):
    files = {f"s{i}.js": 'f("https://esm.sh/a")\n//# sourceMappingURL=all.map' for i in range(n)}
    files["all.map"] = source_map(*(f"src/m{i}.js" for i in range(n)), mappings="AAAA" + ",CCAA" * (n - 1))
    policy, sources = CDN + '[rules.M]\nkind = "symbols"\nmodules = ["m7.js"]', ["src/m3.js"] * n + ["src/m7.js"]
    return files, policy, lambda report: [each.origin.source for each in report.findings] == sources


def design_tokens(n):
    colours = [f"#{i * 69_061:06x}" for i in range(n)]
    files = {
        "../t.css": "".join(f"a{{--c:{each}}}" for each in colours),
        "a.css": "".join(f"a{{color:{each}}}" for each in [*colours, "#010203"]),
    }
    return files, rule("css-tokens", 'tokens = "t.css"'), lambda report: subjects(report) == ["#010203"]


def a_chain_that_ends_in_a_cycle_and_is_shared_by_many_chunks(n):
    name = "c{}-Ab3dEf9h.js".format
    files = {name(i): f'import{{a}}from"./{name(i + 1)}";export{{a}}' for i in range(n)}
    files[name(n)] = f'import"./{name(0)}";import"./gone.js";export{{a}}'
    files |= {f"w{i}-Ab3dEf9h.js": f'import"./{name(0)}"' for i in range(n)}
    files |= app("".join(f'new Worker("/w{i}-Ab3dEf9h.js");' for i in range(n)))
    policy = '[rules]\nR.kind = "references"\nU.kind = "unused"\nC = { kind = "chunk", name = "w*-[hash].js" }'
    return files, policy, lambda report: (len(report.findings), missing(report)) == (2, ["gone.js"])


def pages_that_share_a_script_which_starts_workers(n):
    files = {f"p{i}/index.html": PAGE + "<script src=/a.js></script>" for i in range(n)}
    files["a.js"] = "".join(f'new Worker("w{i}.js");' for i in range(n))
    return files, rule("references"), lambda report: len(report.findings) == n


def calls(project, case, size):
    files, policy, is_right = case(size)
    project.build(files, policy, f"dist{size}")
    assert is_right(artifactcheck.check(f"dist{size}"))  # which also does the imports, and fills the caches
    with cProfile.Profile() as profile:
        artifactcheck.check(f"dist{size}")
    return pstats.Stats(profile).total_calls


def growth(project, case):
    """Differences leave out the work that every check does."""
    small, medium, large = (calls(project, case, SIZE * times) for times in (1, 2, 4))
    return (large - medium) / (medium - small)


@pytest.mark.parametrize(
    "case",
    [
        waivers_with_a_star_or_with_files,
        required_and_forbidden_files,
        chunks_that_only_a_table_names,
        a_value_among_many_that_look_like_it,
        breaches_of_one_json_file,
        scripts_that_share_one_map,
        design_tokens,
        a_chain_that_ends_in_a_cycle_and_is_shared_by_many_chunks,
        pages_that_share_a_script_which_starts_workers,
    ],
)
def test_work_grows_in_step_with(project, case):
    assert growth(project, case) < MOST


@pytest.mark.parametrize("case", [waivers_with_a_star_or_with_files, required_and_forbidden_files])
def test_without_the_index_of_patterns_it_grows_faster(project, monkeypatch, case):
    monkeypatch.setattr("artifactcheck.files.globs._FEW", 10**9)
    assert growth(project, case) > MOST


def test_a_chain_of_imports_may_be_deeper_than_pythons_stack(project):
    files, policy, is_right = a_chain_that_ends_in_a_cycle_and_is_shared_by_many_chunks(1100)
    assert is_right(project.check(files, policy))
