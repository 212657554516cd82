import pytest
from samples import CDN, MOCK

import artifactcheck


def test_the_policy_nearest_to_the_build_wins_over_the_working_directory(project):
    project.build(policy=CDN, folder="apps/web/dist")
    assert artifactcheck.check("apps/web/dist").policy == "artifactcheck.toml"
    project.write({"apps/artifactcheck.toml": MOCK})
    assert artifactcheck.check("apps/web/dist").policy == "apps/artifactcheck.toml"
    assert artifactcheck.check("apps/web/dist", "offline").policy == "offline"


def test_a_build_in_another_repository_gets_the_policy_of_the_working_directory(project, monkeypatch):
    project.build(folder="other/dist")
    project.write({"other/.git": "", "here/artifactcheck.toml": CDN})
    monkeypatch.chdir("here")
    assert artifactcheck.check("../other/dist").policy == "artifactcheck.toml"


def test_the_search_stops_at_the_git_root(project, monkeypatch):
    project.build(policy=CDN, folder="inner/dist")
    project.write({"inner/.git": "gitdir: elsewhere"})
    monkeypatch.chdir("inner")
    assert artifactcheck.check("dist").policy == "recommended"


def test_a_file_in_the_build_is_never_the_policy(project, monkeypatch):
    project.build({"artifactcheck.toml": CDN})
    with pytest.raises(artifactcheck.ArtifactCheckError, match="lies inside the build"):
        artifactcheck.check("dist", "dist/artifactcheck.toml")
    monkeypatch.chdir("dist")
    assert artifactcheck.check(".").policy == "recommended"


def test_the_name_may_have_any_letter_case(project):
    assert project.check({"../ArtifactCheck.TOML": CDN}).policy == "ArtifactCheck.TOML"
