"""Each language's tokens and the links in it: JS, HTML, CSS, JSON and URLs. Offsets count bytes of UTF-8."""
