"""JS, HTML, CSS, URLs and source maps as plain facts. Offsets count bytes of a file's text in UTF-8."""
