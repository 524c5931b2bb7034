"""What people call their columns. In each list, an earlier name wins over a later one."""

import re
from collections.abc import Collection
from string import ascii_uppercase

from annotool.model.typed_text import unaccented

# The steps of a path that go through the entries of a list or an object.
ENTRY_STEP = "[]"
KEY_STEP = "[key]"
# The column that holds the keys of a JSON file which is one object.
KEY = "key"


def words(name: str) -> list[str]:
    """
    >>> words("!amt_WorkerIds"), words("Étiquette 2")
    (['amt', 'worker', 'ids'], ['etiquette', '2'])
    """
    return re.findall(
        r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(name)).lower()
    )


def key(name: str) -> str:
    """A name without its case, accents, spaces and punctuation."""
    return "".join(words(name)) or name.strip()


def leaf(name: str) -> str:
    """The last name on a path.

    >>> leaf("reviews[].worker"), leaf("Input.text"), leaf("labels[]"), leaf("No. 5")
    ('worker', 'text', 'labels', 'No. 5')
    """
    return re.split(r"(?<=\S)\.(?=[^\W\d])", name.replace(ENTRY_STEP, ""))[-1]


def short(paths: Collection[str]) -> list[str]:
    """The last name on each path, if those tell them apart."""
    leaves = list(map(leaf, paths))
    return leaves if len(set(leaves)) == len(leaves) else list(paths)


def stem(name: str) -> str:
    """What numbered or lettered columns have in common.

    >>> stem("insult_2"), stem("Label B"), stem("Which is better? (4)"), stem("ana")
    ('insult', 'Label', 'Which is better?', 'ana')
    """
    bare = re.sub(r" \(\d+\)$|\d+|(?<=[ _.-])[A-Za-z]$", "", name)
    return re.sub(r"([ _.-])[ _.-]+", r"\1", bare).strip(" _.-")


def without_first_word(name: str) -> str:
    return "".join(re.split(r"[ _.:-]+", name, maxsplit=1)[1:])


def without_last_word(name: str) -> str:
    return without_first_word(name[::-1])[::-1]


def without_annotator(name: str) -> str:
    """The question in a name that also numbers an annotator. Empty for any other name.

    >>> [without_annotator(name) for name in ("Rater1_tone.2", "tone (coder 2)", "tone_2")]
    ['tone.2', 'tone', '']
    """
    for found in re.finditer(r"[(\[]?[^\W\d_]+[ _.-]?\d+[)\]]?", name):
        if is_numbered_annotator(found[0]):
            return (name[: found.start()] + name[found.end() :]).strip(" _.:-")
    return ""


def beyond(name: str, part: str) -> str:
    return key(name.replace(part, "", 1))


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _with_ids(text: str) -> tuple[str, ...]:
    return tuple(name + ending for name in text.split() for ending in ("id", "ids", "", "name"))


ITEM = (
    *_with_ids("item unit instance example"),
    *_names("textid sentenceid sentid docid documentid origid tweetid postid utteranceid uttid"),
    *_names("segmentid pairid questionid commentid reviewid messageid imageid imagename id"),
    *_with_ids("task subject case sample patient"),
    *_names("identifier uid uuid guid key idx index no nr number row doc file filename image #"),
    *_names("hitid audiofilepath filepath nummer numero номер 编号 序号 番号"),
)
# These may number the rows of a long table, and not its items.
ROW_ID = _names("id index idx row no nr number uid uuid guid key #")
ANNOTATOR = (
    *_with_ids("annotator worker amtworker coder rater judge labeler labeller assessor grader"),
    *_names("annotateur annotatrice anotador turker observer assignmentworkerid who"),
    *_names("mturkid mturkworkerid turkid"),
    *_names("screener codeur evaluateur bewerter kodierer codierer codificador evaluador"),
    *_names("avaliador annotatore anotator разметчик аннотатор 标注者 标注员 評価者"),
)
# In a table of texts, these may as well be the people who wrote them.
MAYBE_ANNOTATOR = _with_ids(
    "user reviewer participant contributor evaluator respondent voter listener expert "
    "subj prolific prolificp"
)
# In a form, each row has its own.
RESPONDENT = _names("yourname email emailaddress prolificpid prolificid")
RESPONSE_ID = _names("responseid submissionid")
SUBMITTED = _names(
    "timestamp zeitstempel horodateur marcatemporal carimbodedatahora informazionicronologiche "
    "tijdstempel отметкавремени 时间戳记 タイムスタンプ"
)
# What survey tools record of each response.
ABOUT_RESPONSE = frozenset(
    (
        *SUBMITTED,
        *RESPONSE_ID,
        *_names("date time startdate enddate starttime completiontime recordeddate status"),
        *_names("ipaddress progress durationinseconds finished externalreference userlanguage"),
        *_names("recipientlastname recipientfirstname recipientemail distributionchannel"),
        *_names("locationlatitude locationlongitude session"),
    )
)
LABEL = _names(
    "label labels answer rating class annotation response judgment judgement grade choice "
    "tag tags relevance etiquette etiqueta outputresult etichetta rotulo метка 标签"
)
# Labels where labels are expected, and otherwise facts about the item.
MAYBE_LABEL = _names(
    "category categories score value code decision vote sentiment type spans entity "
    "kategorie categorie categoria bewertung оценка"
)
OF_SEVERAL = _names("ratings votes judgments judgements grades")
# Questions that are asked side by side, which no annotator is called.
CRITERIA = _names(
    "fluency adequacy coherence consistency relevance accuracy correctness faithfulness "
    "factuality helpfulness harmlessness honesty truthfulness safety toxicity clarity "
    "completeness conciseness informativeness naturalness grammar grammaticality readability "
    "simplicity complexity verbosity style tone creativity quality overall "
    "valence arousal dominance toxic obscene insult threat offensive abusive hate sarcasm irony "
    "anger fear sadness surprise disgust anticipation joy trust love optimism pessimism "
    "positive negative neutral"
)
TOKENS = _names("tokens words")
TAGS = _names("nertags tags ner labels label biotags postags upos pos")
WRITTEN_ANSWER = _names("transcription transcript translation summary correction")
TEXT = _names(
    "text sentence content body document utterance tweet message passage paragraph segment "
    "review post premise texte texto phrase inputtext satz frase testo tekst текст 文本 内容 句子"
)
# Where several columns hold prose, these are what annotators are given.
MAYBE_TEXT = _names("source src sourcetext question prompt input original query")
# Numbered or lettered, these are the outputs that a preference is between.
CANDIDATE = _names("response output candidate completion")
GOLD = _names("gold goldlabel goldstandard truth groundtruth truelabel reference correct expected")

START = _names("start begin startoffset startchar charstart beginoffset spanstart from")
END = _names("end endoffset endchar charend spanend stop to")
COVERED_TEXT = _names("coveredtext spantext span mention surface quote")
QUERY_ID = _names("queryid qid topicid")
DOCUMENT_ID = _names("docid documentid docno corpusid")

# Of one answer, in a long table.
DETAILS = {
    "round": _names("round"),
    "purpose": _names("purpose"),
    "assisted": _names("assisted"),
    "shown": _names("shown"),
    "skipped": _names("skipped skip"),
    "unsure": _names("unsure uncertain"),
    "note": _names("note notes comment comments remark remarks"),
    "seconds": _names("seconds leadtime"),
    "answered_at": _names("time timestamp answeredat"),
}

# What is made of several people's answers goes by these.
VERDICT_WORDS = frozenset(
    _names(
        "gold truth goldstandard groundtruth final majority consensus adjudicated adjudication "
        "resolved aggregate aggregated agreed merged reconciled"
    )
)
# A column with one of these words in its name is not taken for an annotator's.
NO_ANNOTATOR_WORDS = VERDICT_WORDS.union(
    _names(
        "true reference correct expected maj agg mean median average avg sum total std sd count "
        "diff difference variance likes retweets replies views "
        "agree agreement disagreement match prediction predicted pred model system auto "
        "comment comments note notes remark remarks reason confidence unsure "
        "conf certainty difficulty flag flagged age sex gender "
        "date time timestamp created updated year seconds duration length "
        "id ids index source url split batch round fold group language lang status version "
        "times rt trial ip"
    )
)

# An item may have a row for each of these, as it has for each annotator.
PARTS_OF_AN_ITEM = frozenset(
    _names(
        "aspect criterion dimension question query topic target token word system model "
        "condition method variant team attribute metric"
    )
)

# Of those, the ones that may just as well name the question that a row answers.
QUESTION_WORDS = frozenset(_names("aspect criterion dimension question attribute metric"))

# In the id column, these start the rows that people add under a table.
SUMMARY_WORDS = frozenset(_names("total sum mean average median count kappa alpha agreement"))

# In a sheet's name, these say that it holds no answers, however large it is.
ABOUT_THE_WORK = frozenset(_names("codebook instructions guidelines legend readme definitions"))

# What a gold export says about each value.
ABOUT_GOLD = _names(
    "confidence basis answers split status reason proposal votes points"
    " gray_regions part_confidence"
)

# Exports put it before the name of an item's field, which then has no other role.
FIELD_PREFIX = "field:"

USUAL = frozenset(
    (*ITEM, *ANNOTATOR, *MAYBE_ANNOTATOR, *LABEL, *MAYBE_LABEL, *WRITTEN_ANSWER, *TEXT, *GOLD)
) | {*SUBMITTED}


def is_metadata(name: str) -> bool:
    """Whether the name says that the column holds nobody's answers."""
    own = leaf(name) if ENTRY_STEP in name else name
    # Crowd platforms start their own columns with an underscore.
    return own.startswith("_") or not NO_ANNOTATOR_WORDS.isdisjoint(words(own))


def is_id(name: str) -> bool:
    """
    >>> is_id("conv_id"), is_id("WorkerId"), is_id("valid")
    (True, False, False)
    """
    return words(name)[-1:] == ["id"] and not names_annotators(name)


def is_rescaled(name: str, original: str) -> bool:
    """
    >>> is_rescaled("rating_1_zscore", "rating_1"), is_rescaled("rating_z", "rating_y")
    (True, False)
    """
    own, base = set(words(name)), set(words(original))
    signs = _names("z zscore norm normalized normalised standardized standardised scaled")
    return own > base and own - base <= {*signs, "score"} and not (own - base).isdisjoint(signs)


def is_batch_id(name: str) -> bool:
    """Whether it is the id of some hand-out of work, and not of what is judged."""
    return not {"batch", "session", "assignment", "hit", "group", "survey", "list"}.isdisjoint(
        words(name)
    )


def is_total(name: str) -> bool:
    parts = set(words(name))
    return parts in ({"n"}, {"all"}) or bool(parts & {"total", "sum", "count", "counts", "counter"})


def is_part_of_item(name: str) -> bool:
    return bool(PARTS_OF_AN_ITEM.intersection(words(leaf(name))[:1])) and len(words(leaf(name))) < 3


def is_input(name: str) -> bool:
    """Whether it names something that annotators are shown.

    >>> [is_input(name) for name in ("word", "Input.sentence", "system", "insult")]
    [True, True, True, False]
    """
    return key(leaf(name)) in (*TEXT, "word", "term", "system", "output", "image", "id")


def is_program(name: str) -> bool:
    """
    >>> is_program("gpt4_label"), is_program("human_1")
    (True, False)
    """
    return not {"gpt", "chatgpt", "llm", "llama", "gemini"}.isdisjoint(words(name))


def is_about_response(name: str) -> bool:
    return key(name) in ABOUT_RESPONSE


def is_item_name(name: str) -> bool:
    """
    >>> is_item_name("Q1"), is_item_name("Picture 3"), is_item_name("rater 3")
    (True, True, False)
    """
    parts = words(name)
    nouns = _names("q question item picture image sentence text clip stimulus case")
    return len(parts) > 1 and parts[0] in nouns and all(map(str.isdigit, parts[1:]))


def title(name: str) -> str:
    """Without the number that a second column of the same title was given."""
    return re.sub(r" \(\d+\)$", "", name)


def is_second_of(name: str, others: Collection[str]) -> bool:
    """Whether it is the name that a second column of the same title was given."""
    first = title(name)
    return first != name and first in others and key(first) not in (*LABEL, *ANNOTATOR)


def names_annotators(name: str) -> bool:
    """Whether a column of this name says who answered.

    >>> [names_annotators(name) for name in ("annotators", "worker_hash", "rater 1", "rater_age")]
    [True, True, False, False]
    """
    parts = [word.removesuffix("s") for word in words(leaf(name))]
    rest = {*parts} - {
        *_names("id name no number code hash email key uid idx anon anonymized pseudonym")
    }
    return len(rest) == 1 and rest.pop() in ANNOTATOR


def is_of_several(name: str) -> bool:
    """As "ratings" and "annotator_labels" are, and one person's "labels_A" is not."""
    parts = words(leaf(name))
    if {"individual", "human", "raw", "all"} & {*parts} and {"scores", *OF_SEVERAL} & {*parts}:
        return True
    parts = words(name)
    is_of_people = len(parts) == 2 and parts[0] in ANNOTATOR and parts[1] in ("labels", *OF_SEVERAL)
    return is_of_people or key(name) in OF_SEVERAL


def holds_answers(name: str) -> bool:
    """Whether a list or an object of this name is likely to."""
    usual = {*LABEL, *_names("vote score review reponse annotator rater eval evaluation")}
    return any(word.removesuffix("s") in usual or word in usual for word in words(name))


def are_criteria(titles: Collection[str]) -> bool:
    return len(titles) > 1 and sum(map(is_criterion, titles)) * 2 > len(titles)


def is_criterion(name: str) -> bool:
    """
    >>> [is_criterion(name) for name in ("Fluency", "overall_quality_score", "ana_fluency")]
    [True, True, False]
    """
    parts = set(words(leaf(name))) - {"score", "rating", "label", "answer"}
    return bool(parts) and parts.issubset(CRITERIA)


def is_annotator_name(name: str) -> bool:
    """
    >>> [is_annotator_name(name) for name in ("rater 1", "label (Expert 2)", "label_1")]
    [True, True, False]
    """
    parts = words(name)
    people = {*ANNOTATOR, *_names("ann ano annot anno expert reviewer evaluator human")}
    return len(parts) > 1 and not people.isdisjoint(parts) and not is_metadata(name)


def are_lettered(titles: Collection[str]) -> bool:
    """
    >>> are_lettered(["A", "B"]), are_lettered(["V", "A", "D"])
    (True, False)
    """
    return list(titles) == list(ascii_uppercase[: len(titles)])


def is_numbered_annotator(name: str) -> bool:
    return is_annotator_name(name) and len(words(name)) == 2 and words(name)[1].isdigit()


def is_numbered_answer(name: str) -> bool:
    """
    >>> [is_numbered_answer(name) for name in ("rater 1", "score_2", "Q1")]
    [True, True, False]
    """
    return is_numbered_annotator(name) or (
        stem(name) != name and key(stem(name)) in (*LABEL, "score", "vote")
    )


def is_annotator_like(name: str) -> bool:
    """
    >>> [is_annotator_like(name) for name in ("B", "J2", "rater 1", "label_ana", "topic")]
    [True, True, True, True, False]
    """
    has_label = len(words(name)) > 1 and not set(LABEL).isdisjoint(words(name))
    return is_plainly_annotator(name) or (has_label and not is_metadata(name))


def is_plainly_annotator(name: str) -> bool:
    """Unlike "label_ana" and "label_topic", which only their cells can tell apart.

    >>> [is_plainly_annotator(name) for name in ("B", "J2", "label 2", "Q1", "label_ana")]
    [True, True, True, False, False]
    """
    is_letter = re.fullmatch(r"[a-z]|[a-pr-z]\d+", key(name))
    is_numbered = stem(name) != name and key(stem(name)) in LABEL
    return bool(is_letter or is_numbered) or is_annotator_name(name)
