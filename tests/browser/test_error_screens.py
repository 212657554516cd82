"""A crash that an error boundary shows, though it is of no class that only a bug throws."""

import pytest
from samples import app

ROUTES = """
const show = (text) => (document.body.appendChild(document.createElement("pre")).textContent = text);
const error = new Error("useCart needs a provider");
if (location.pathname === "/cart") console.error(error), show(error.stack);
if (location.pathname === "/typo") show("Unexpected Application Error!\\n404 Not Found");
if (location.pathname === "/handled") console.error(error), show(error.message);
if (location.pathname === "/manual") show("See Unexpected Application Error!\\n    at f (https://a.example/a.js:1:2)");
"""


@pytest.mark.needs("chromium")
def test_a_stack_trace_on_the_page_is_an_error_and_a_routers_heading_a_warning(project):
    policy = '[browser]\npages = ["/cart", "/typo", "/handled", "/manual"]\n[rules.boots]\nkind = "boots"'
    findings = project.check(app(ROUTES), policy, browser=True).findings
    assert [(each.severity, each.message) for each in findings] == [
        ("error", "/cart shows an error screen: `Error: useCart needs a provider`"),
        ("warning", "/typo shows an error screen: `Unexpected Application Error! 404 Not Found`"),
    ]
