import pytest

RULE = '[rules.R]\nkind = "hosts"\ndeny = ["@cdn"]\n'


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        (f"```toml\n{RULE}```\n", "line 1 is a Markdown code fence"),
        (f"{RULE}```", "line 4 is a Markdown code fence"),
        (RULE.replace("kind ", "kind\u00a0"), "line 2 has a no-break space (U+00A0) in column 5"),
        (RULE.replace('["@cdn"]', '[\n\u00a0\u00a0"@cdn",\n]'), "line 4 has a no-break space"),
        (RULE.replace("deny", "\u200bdeny"), "line 3 has a zero width space"),
        (RULE.replace('"hosts"', "\u201chosts\u201d"), "line 2 has curly quotes"),
        (RULE.replace('"hosts"', '"hosts\u201d'), "line 2 has curly quotes"),
        (RULE.replace('"@cdn"]\n', '"@cdn\u201d]'), "line 3 has curly quotes"),
    ],
)
def test_the_refusal_of_a_pasted_policy_names_the_cause_and_the_line(project, policy, cause):
    assert cause in project.refusal(policy=policy)


def test_such_signs_inside_a_string_are_not_blamed(project):
    refusal = project.refusal(policy=RULE + 'help = "\u201cno\u201d\u00a0CDN" oops\n')
    assert "line 4" in refusal and "web page" not in refusal
