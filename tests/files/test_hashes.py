import pytest

from artifactcheck.model.hashes import unhashed


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("assets/index-C3IQ0GJt.js", "assets/index-[hash].js"),
        ("assets/map-worker-Bq-x_ZkP.js", "assets/map-worker-[hash].js"),
        ("assets/main-YOR3IU3N.js.map", "assets/main-[hash].js.map"),
        ("static/js/main.3f2a9c1d.chunk.js", "static/js/main.[hash].chunk.js"),
        ("482.0123456789abcdef0123.js", "482.[hash].js"),
        ("_app/immutable/chunks/cd6VT_tO.js", "_app/immutable/chunks/[hash].js"),
        ("_next/static/chunks/2invodlawpg47.js", "_next/static/chunks/[hash].js"),
    ],
)
def test_a_content_hash_is_replaced(path, expected):
    assert unhashed(path) == expected


@pytest.mark.parametrize(
    "path",
    [
        "service-register.js",
        "icon-1024x768.png",
        "news-20240131.html",
        "Inter-SemiBold.woff2",
        "app.polyfill.js",
        "a.__PAGE__.txt",
    ],
)
def test_the_words_of_a_name_stay(path):
    assert unhashed(path) == path
