import pytest
from hypothesis import given
from hypothesis import strategies as st

from lattices.core.domains.voice.speaking.pieces import LONGEST_PIECE, pieces
from lattices.core.domains.voice.speaking.words import spoken


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("# Done 🎉\r\n\r\n- **Two** tests _fail_\n- [x] lint", "Done. Two tests fail. Done: lint."),
        ("1. Build\n2. Ship", "1, Build. 2, Ship."),
        ("See [the guide](https://example.com/a) ![a chart](c.png)", "See the guide a chart."),
        ("At https://me:pw@www.example.com/a/b?token=abc.", "At a link to example dot com."),
        ("Open (http://localhost:3000/x)", "Open (a link to localhost port 3000)."),
        ("It is in /srv/app/src/user_store.py:42:7, sadly", "It is in user store dot py, line 42, sadly."),
        ("Edit `web/auth/index.ts` and ~/.config/", "Edit index dot ts in auth and dot config."),
        ("Call `parseHTTPHeader()` or `os.path.join`", "Call parse HTTP Header or os dot path dot join."),
        ("So:\n```python\na = 1\nb = 2\n```", "So: 2 lines of python code."),
        ("```sh\n$ git push --force\n```", "git push dash force."),
        ("| Name | Time |\n|---|---|\n| lint | 3 s |", "Name, Time. lint, 3 s."),
        ("| lint | ✔️ |\n|---|---|\n| tests | ❌ |", "lint, OK. tests, not OK."),
        ("Commit 3fa9c01de77 -> main", "Commit 3 F A 9 to main."),
        ("\x1b[31m[error]: refused\x1b[0m<br>again", "error: refused again."),
        ("    3.5 km/h and/or 3/4 of $1,200,000", "3.5 km/h and/or 3/4 of $1,200,000."),
        ("At 10:30 a.m. it is -5 °C", "At 10:30 a.m. it is -5 °C."),
        ("ビルド完了。Größe: très bien", "ビルド完了。Größe: très bien."),
        ("Key " + "QUJD" * 100, "Key a long string."),
    ],
)
def test_text_is_read_as_a_person_would(written, said):
    assert " ".join(spoken(written)) == said


def test_the_first_piece_is_short_and_ends_where_a_speaker_would_breathe():
    text = "Dr. Lee deployed the service to staging after version 1.2 passed. It works! Is it done? Yes."
    assert list(pieces([text], 36)) == [
        "Dr. Lee deployed the service",
        "to staging after version 1.2 passed.",
        "It works!",
        "Is it done?",
        "Yes.",
    ]


@given(
    st.lists(st.text(max_size=9) | st.sampled_from([*"`*[]()/.,:|#> \n。", "```", "http://", "語" * 150]), max_size=60)
)
def test_any_text_is_cut_into_bounded_pieces_that_lose_nothing(parts):
    paragraphs = spoken("".join(parts))
    cut = list(pieces(paragraphs, 36))
    assert all(0 < len(each) <= 2 * LONGEST_PIECE for each in cut)
    assert "".join("".join(cut).split()) == "".join("".join(paragraphs).split())
