import numpy as np

from annotool.stats.agreement.span_matches import token_bounds
from annotool.stats.text.tokens import WORD

# Letters, digits, combining marks, unspaced scripts and what lies between tokens.
CHARACTERS = list("aЖ7٣कि\u0301\u3099你のカー々😀 \n.'_\u00a0")


def test_tokens_lie_where_the_pattern_finds_them():
    generator = np.random.default_rng(0)
    for length in [0, *generator.integers(1, 12, 300)]:
        text = "".join(generator.choice(CHARACTERS, length))
        found = list(zip(*token_bounds(text), strict=True))
        assert found == [token.span() for token in WORD.finditer(text)], text
