"""A policy may set the keys of a rule that a flag adds."""

import pytest
from samples import CDN, app, statuses

OLD = app('import("./page-C3IQ0GJt.js")') | {"page-C3IQ0GJt.js": "a()"}


@pytest.mark.parametrize(("level", "status"), [("off", "pass"), ("error", "fail")])
def test_a_table_with_no_kind_applies_only_with_the_flag(project, level, status):
    project.build(OLD, folder="old")
    plain = project.check(app("b()"), f'{CDN}[rules.upgrade]\nopen-tabs = "{level}"')
    assert (statuses(plain), plain.partial, plain.rules_off) == ({"R": "pass"}, False, ())
    assert statuses(project.check(app("b()"), previous="old")) == {"R": "pass", "upgrade": status}


def test_a_table_with_its_kind_requires_the_flag(project):
    assert project.check(policy=f'{CDN}[rules.upgrade]\nkind = "upgrade"').partial


def test_its_keys_are_checked_without_the_flag(project):
    assert "did you mean `open-tabs`" in project.refusal(policy=f'{CDN}[rules.upgrade]\nopen-tab = "off"')
