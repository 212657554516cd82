"""Random `_redirects` and `_headers` files, made of the lines that people write, sound or not."""

from random import Random

FILES = (
    "index.html", "about.html", "docs/index.html", "docs/a.html", "docs/a/index.html", "assets/a.js", "assets/b.css",
    "data.json", "a b.html", "plain", "plain.html",
)  # fmt: skip
OPTIONAL_FILES = ("404.html", "assets/404.html", "docs/404.html")
URLS = (
    "/", "/index.html", "/index", "/about", "/about/", "/about.html", "/about?x=1", "/docs", "/docs/",
    "/docs/index.html", "/docs/index/", "/docs/a", "/docs/a/", "/docs/a.html", "/docs/none", "/assets/a.js",
    "/assets/b.css", "/assets/none.js", "/assets", "/assets/", "/data.json", "/a%20b", "/a%20b.html", "/plain",
    "/plain.html", "/old", "/old/", "/old/a", "/old/a/b?q=1", "/Old", "/v-1/a", "/orders/7",
)  # fmt: skip
_SOURCES = (
    "/", "/*", "/old", "/old/", "/old/*", "/old*", "/old/:name", "/old/:a/:b", "/docs/*", "/assets/*", "/*.js",
    "/about", "/about.html", "/index.html", "/v-:n/*", "/:a", "/a%20b", "/*/*", "/docs/",
)  # fmt: skip
_ODD_SOURCES = ("old", "/old?x=1", "https://old.example/*", "/.netlify/a")
_TARGETS = (
    "/", "/index.html", "/about", "/about.html", "/docs/", "/docs/:splat", "/docs/:name", "/assets/:splat", "/404.html",
    "/about?y=2", "/about#top", "/data.json", "/none", "https://new.example/:splat", "http://new.example/", "about", "",
)  # fmt: skip
_ENDINGS = (
    "", "200", "200", "200", "301", "302", "307", "308", "200!", "301!", "404", "410!", "302 Country=de",
    "200 Role=admin", "200 Sign=KEY", "301 # moved", "moved",
)  # fmt: skip
_HEADERS = (
    "Cache-Control: max-age=31536000", "cache-control: immutable", "Cache-Control: no-cache", "X-A: 1", "X-A: 2",
    "x-a:3:4", "! X-A", "! Cache-Control", "Content-Type: text/plain", "X-A", "X-A:", "# X-A: 5",
)  # fmt: skip


def redirects(random: Random) -> str:
    def line() -> str:
        query = "id=:id" if random.random() < 0.05 else ""
        words = (random.choice(_SOURCES + _ODD_SOURCES), query, random.choice(_TARGETS), random.choice(_ENDINGS))
        return random.choice((" ", "   ", "\t")).join(filter(None, words))

    return random.choice(("\n", "\r\n")).join(line() for _ in range(random.randrange(9)))


def headers(random: Random) -> str:
    lines = []
    for _ in range(random.randrange(7)):
        lines.append(random.choice((*_SOURCES, "/*", "/*", "/assets/*")))
        lines += (f"  {each}" for each in random.choices(_HEADERS, k=random.randrange(4)))
    return "\n".join(lines)
