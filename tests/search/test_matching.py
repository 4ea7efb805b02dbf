"""Queries, ranking and the index, without a daemon."""

import sqlite3

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lattices.core.desktop.geometry import Rect
from lattices.core.desktop.scene import Window
from lattices.core.domains.ocr import store
from lattices.core.domains.ocr.recall import Filter, matching, recall
from lattices.core.domains.search import discretion
from lattices.core.domains.search.corpus import Corpus, Entry, Field
from lattices.core.domains.search.queries import Query
from lattices.core.domains.search.words import fold


def in_memory(texts, query):
    matches = Corpus(Entry(each, Field("text", 1, each)) for each in texts).matches(Query.parse(query))
    return [each.snippet for each in sorted(matches, key=lambda each: -each.score)]


def index_of(texts):
    database = sqlite3.connect(":memory:")
    database.executescript(store.Store.migrations[0])
    with database:
        store.add(
            database, (store.Row(None, at, "", "k", 1, "", "", "", "ocr", 0, each) for at, each in enumerate(texts, 1))
        )
    return database


def in_the_index(texts, query):
    return [each.snippet for each in recall(index_of(texts), Query.parse(query), Filter(), 20)]


@pytest.fixture(params=[in_memory, in_the_index])
def find(request):
    return request.param


@pytest.mark.parametrize(
    ("text", "query", "snippet"),
    [
        ("Café Müller", "cafe muller", "«Café» «Müller»"),
        ("cafe", "CAFÉ", "«cafe»"),
        ("Cafe\u0301 noir", "café noir", "«Cafe»\u0301 «noir»"),
        ("Die Straße in Łódź", "strasse lodz", "Die «Straße» in «Łódź»"),
        ("これは日本語です", "日本語", "これは«日本語»です"),
        ("Привет, мир", "привет", "«Привет», мир"),
        ("one\nkubernetes ingress\nthree", "kubernets", "«kubernetes» ingress"),
        ("kubernetes", "kuberentse", "«kubernetes»"),
        ("firefox", "fierfox", "«firefox»"),
        ("invoice", "nivoice", "«invoice»"),
        ("the deployment", "deploy", "the «deploy»ment"),
        ("commit 4c1f0e9ab2", "4c1f0e", "commit «4c1f0e»9ab2"),
        ("at foo.bar(baz.js:12)", "foo.bar(", "at «foo».«bar»(baz.js:12)"),
        ("404 NOT FOUND", "404 NOT FOUND", "«404» «NOT» «FOUND»"),
        ("connection, refused", '"connection refused"', "«connection, refused»"),
        ("pull\npull request\nrequest", "request pull", "«pull» «request»"),
    ],
)
def test_what_is_found_and_marked(find, text, query, snippet):
    assert find([text, "something else"], query) == [snippet]


@pytest.mark.parametrize(
    ("text", "query"),
    [("cat", "car"), ("8080", "8081"), ("refused connection", '"connection refused"'), ("pull", "pull request")],
)
def test_what_is_not_found(find, text, query):
    assert find([text], query) == []


def test_a_whole_word_comes_before_a_start_and_hides_misspellings(find):
    assert find(["a test here", "a testing", "a text"], "test") == ["a «test» here", "a «test»ing"]


def test_or_and_not(find):
    texts = ["red apple", "green apple", "pear"]
    assert sorted(find(texts, "red OR pear")) == ["«pear»", "«red» apple"]
    assert find(texts, "apple NOT red") == ["green «apple»"]


def test_a_long_line_is_cut_around_the_match(find):
    (snippet,) = find(["hay " * 500 + "needle" + " hay" * 500], "needle")
    assert "«needle»" in snippet
    assert len(snippet) < 170


@given(st.text(max_size=40), st.text(st.sampled_from('ab "*():-^+ORNT\0é日'), max_size=20) | st.text(max_size=20))
def test_no_query_is_a_syntax_error(text, query):
    assume(query.strip())
    for find in (in_memory, in_the_index):
        assert len(find([text], query)) <= 1


@given(st.text(max_size=30))
def test_a_text_finds_itself(text):
    assume(0 < len(fold(text).split()) < 60 and '"' not in text)
    for find in (in_memory, in_the_index):
        (snippet,) = find([text], text)
        assert "«" in snippet


@given(st.text("abcdefgh", min_size=5, max_size=12), st.data())
def test_any_one_slip_is_forgiven(word, data):
    at = data.draw(st.integers(0, len(word) - 2))
    start, end = word[:at], word[at:]
    for typed in (start + end[1:], start + "z" + end, start + "z" + end[1:], start + end[1] + end[0] + end[2:]):
        assert in_the_index([word], typed) and in_memory([word], typed)


def test_erasing_takes_words_out_of_the_index_and_the_vocabulary():
    database = index_of(["walrus shared", "penguin shared"])
    assert store.erase(database, [each.id for each in matching(database, Query.parse("walrus"), Filter())]) == 1
    assert b"walrus" not in database.serialize() and b"surlaw" not in database.serialize()
    assert [each.snippet for each in recall(database, Query.parse("sharde"), Filter(), 9)] == ["penguin «shared»"]


@pytest.mark.parametrize(
    "line",
    [
        "Authorization: Bearer hunter2hunter2",
        "export DB_PASSWORD=hunter2hunter2",
        '"api_key": "hunter2hunter2"',
        '{"access_token":"hunter2hunter2"}',
        "postgres://app:hunter2hunter2@db/shop",
        "http://127.0.0.1:8000/#code=hunter2hunter2",
        "using ghp_hunter2hunter2hunter2hunter2 now",
        "-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2hunter2hunter2hunter2\n",
    ],
)
def test_credentials_are_left_out(line):
    kept = discretion.discreet(f"before\n{line}\nafter")
    assert "hunter2" not in kept
    assert kept.startswith("before\n") and kept.endswith("\nafter")


@pytest.mark.parametrize(
    ("app", "title", "private"),
    [
        ("firefox", "News — Mozilla Firefox", False),
        ("firefox-esr", "News — Mozilla Firefox Private Browsing", True),
        ("firefox", "News — Mozilla Firefox Privater Modus", True),
        ("firefox", "News — Navigation privée de Mozilla Firefox", True),
        ("firefox", "Navegación privada de Mozilla Firefox", True),
        ("firefox", "Mozilla Firefox", False),
        ("firefox", "Library", False),
        ("zen", "News — Zen Browser", False),
        ("Microsoft-edge", "News - [InPrivate] - Microsoft Edge", True),
        ("Tor Browser", "News — Tor Browser", True),
        ("Code", "private.py", False),
    ],
)
def test_private_windows_by_title(app, title, private):
    assert discretion.is_private_browsing(Window(1, app, 1, title, Rect(0, 0, 1, 1), 0, (), True)) == private


@pytest.mark.parametrize(("title", "unread"), [("Picture-in-Picture", True), ("News — Mozilla Firefox", False)])
def test_a_firefox_window_without_the_brand_is_not_read(title, unread):
    window = Window(1, "firefox", 1, title, Rect(0, 0, 1, 1), 0, (), True)
    assert discretion.may_be_private_browsing(window, None) == unread
