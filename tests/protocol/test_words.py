import pytest

from protocol.words import MOST_WORDS, WORD_BYTES, words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Quiet.Harbour_S01E02-quiet", "quiet harbour s01e02"),
        ("Ilse's Größe Café", "ilses grosse cafe"),
        ("Smørrebrød Ærø Łódź", "smorrebrod aero lodz"),
        ("S.H.E.D", "s h e d shed"),
        ("静かな港 Тихая", "静 か な 港 тихая"),
        ("' & | !:*", ""),
    ],
)
def test_words_are_folded(text, words):
    assert words_of(text) == words.split()


def test_words_are_bounded_in_length_and_number():
    assert words_of("я" * 500) == ["я" * (WORD_BYTES // 2)]
    assert len(words_of(" ".join(map(str, range(2 * MOST_WORDS))))) == MOST_WORDS
