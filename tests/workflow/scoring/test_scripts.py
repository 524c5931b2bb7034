"""Texts with no spaces between their words."""

import numpy as np
import pytest
import sacrebleu
from pytest import approx

import annotool
from tests.scores import value, written

GOLD = ["他说：“我们在2021年用Python写了3.5万行代码。”", "今天北京的天气很好，我们去公园散步吧。"]
SAID = ["他说：“我们2021年用Python写了3.5万行程序。”", "今天北京天气很好，我们去公园走走吧。"]


def test_chinese_is_tokenised_as_by_sacrebleu_and_ranked_by_cer():
    result = annotool.score(GOLD, SAID, intervals=False)
    measures = result.systems[0].measures
    assert measures["bleu"].value == approx(
        sacrebleu.corpus_bleu(SAID, [GOLD], tokenize="zh").score
    )
    assert result.headline[0] == "cer"
    assert measures["wer"].value < 0.2
    assert "words:characters|bleu:zh,exp" in result.signature


@pytest.mark.parametrize("seed", range(5))
def test_the_chinese_tokens_equal_sacrebleus_on_any_characters(seed):
    pieces = [*"中文字。，…—“€→Ａ𠀀㐀ㄅの15.,-'a&; \u3000\u00a0", "&amp;", "<skipped>"]
    random = np.random.default_rng(seed)
    gold, said = (["".join(random.choice(pieces, 30)) for _ in range(40)] for _ in range(2))
    ours = annotool.score(gold, said, measures="bleu", tokenize="zh", intervals=False).systems[0]
    theirs = sacrebleu.corpus_bleu(said, [gold], tokenize="zh")
    assert ours.measures["bleu"].value == approx(theirs.score, abs=1e-9)
    assert ours.parts["bleu"]["system_length"] == theirs.sys_len


@pytest.mark.parametrize(
    ("gold", "said"),
    [
        ("今日はとても良い天気ですね。", "今日はとてもいい天気ですね。"),
        ("วันนี้อากาศดีมากเลย", "วันนี้อากาศดีมากนะ"),
    ],
)
def test_japanese_and_thai_go_by_characters(gold, said):
    measures = annotool.score([gold], [said], kind="text", intervals=False).systems[0].measures
    peer = sacrebleu.corpus_bleu([said], [[gold]], tokenize="char")
    assert measures["bleu"].value == approx(peer.score)
    assert measures["wer"].value < 0.25
    assert measures["rouge1"].value > 0.75


def test_a_segmenters_spaces_are_no_errors_unless_they_are_declared_to_be_words():
    gold, said = ["今天 天气 很 好"], ["今天天气 很 好"]
    assert value("cer", gold, said) == value("wer", gold, said) == 0
    assert value("wer", gold, said, tokenize="none") == 0.5


def test_a_few_chinese_words_do_not_change_an_english_score():
    gold, said = ["We flew to 北京 in the spring"], ["We went to 北京 in the spring"]
    assert value("bleu", gold, said) == approx(sacrebleu.corpus_bleu(said, [gold]).score)


def test_chinese_transcripts_are_ranked_by_cer(tmp_path):
    files = written(tmp_path, ref_trn="今天天气很好 (a-1)\n", hyp_trn="今天天汽很好 (a-1)\n")
    result = annotool.score(*files)
    assert result.systems[0].measures[result.headline[0]].value == approx(1 / 6)
    assert result.headline[0] == "cer"
