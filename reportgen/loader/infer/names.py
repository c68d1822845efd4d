"""What a column's name says: a small table of words, and the rule that reads a name by them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from reportgen.loader.tables.column import Column
from reportgen.loader.tables.spelling import WORD, squashed

Role = Literal["truth", "prediction", "score"]
Template = tuple[str, str]  # what stands before a class or a model in a name, and after it

# Within a role, earlier rows are stronger. A name takes the first role that it has a word of.
WORDS: dict[Role, list[str]] = {
    "score": [
        "prob probs proba probas probability probabilities likelihood softmax",
        "score scores",
        "confidence confidences conf",
        "logit logits",
    ],
    "prediction": ["pred preds predict predicted prediction predictions hat scored"],
    "truth": ["true truth actual actuals gold gt observed"],
}
PROBABILITY, CONFIDENCE, LOGITS, ABBREVIATED = 0, 2, 3, 4  # the rank of a score with such a name
FILLERS = "y label labels class classes category value values ground of max the"
# These are too common in other senses to count inside a longer name.
WHOLE_NAMES: dict[Role, list[str]] = {
    "truth": [
        "target targets targs obs expected expectedoutput expectedanswer reference real test",
        "label labels labelid class classid y correct",
    ],
    "prediction": ["", "response assigned output outputs oof topk"],
    "score": ["", "", "", "", "p risk decisionfunction rawprediction"],
}
# A name with one of these beside its role word describes the predictions, and is no model's.
ABOUT_PREDICTIONS = "correct iscorrect right wrong error match time date id std var rank count threshold type"
ABOUT_PREDICTIONS += " brier loss logloss entropy uncertainty residual"
NOT_A_SUBJECT = ("is", "has", "positive", "negative")  # as in true_positive, which is no truth
OTHERS = {
    "id": "id ids rowid rowids row rowindex index idx uid uuid key instance filename file path unnamed0",
    "firm id": "id ids rowid rowids row rowindex uid uuid filename",  # these cannot repeat by chance
    "line number": "index idx unnamed0",
    "model": "model modelname modelid classifier algorithm algo estimator learner wflowid config",
    "repeat": "seed randomseed randomstate repeat repetition",
    "variant": "run trial epoch checkpoint arm method system variant version experiment",
    "fold": "fold folds kfold cvfold foldid resample",
    "count": "count counts n freq frequency",
    "amount": "count counts n freq frequency cases total size num number occurrences rows samples",  # only asked about
    "share": "percent percentage prop proportion share pct",
    "person": "patient patientid subject subjectid participant participantid speaker speakerid personid userid "
    "customerid clientid accountid householdid authorid sessionid group groups groupid",
    "weight": "sampleweight sampleweights caseweight caseweights",
    "split": "split splits set subset partition dataset datasplit splitname settype traintest phase stage",
    "training flag": "istrain istraining intrain",
    "test flag": "istest isholdout intest",
}

_AFTER_P = re.compile(r"[pP][_(](?!val|adj)([^\W\d_]\w+)\)?")  # as in p_spam and P(spam), but no p-value
_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_VOCABULARY = {word for rows in (*WORDS.values(), [FILLERS]) for row in rows for word in row.split()}
_ANY_WORD = "|".join(sorted(_VOCABULARY, key=len, reverse=True))


@dataclass(frozen=True)
class Name:
    role: Role | None
    rank: int = 0  # a weaker name yields to a stronger one
    affix: str = ""  # what is left beside role words and fillers: a class or a model


def is_named(name: str, kind: str) -> bool:
    return squashed(name) in OTHERS[kind].split()


def has_a_use(name: str) -> bool:
    """Whether any rule gives a column of this name a role."""
    return parse(name).role is not None or any(is_named(name, kind) for kind in OTHERS)


def with_role(columns: Iterable[Column], *roles: Role) -> list[Column]:
    return [column for column in columns if parse(column.name).role in roles]


def is_firm(name: str) -> bool:
    """Whether it says its role outright, as y_true and predicted do, and target, label and output do not."""
    parsed = parse(name)
    is_said = not parsed.rank and _whole_name(name) is None and not (parsed.role == "truth" and parsed.affix)
    return (parsed.role is not None and is_said) or squashed(name) == "ytest"


def may_be_a_feature(column: Column) -> bool:
    """A yes-or-no column such as is_gold or true_positive, unlike actual_churn."""
    sounds_like_one = "gold" in squashed(column.name) or squashed(parse(column.name).affix) in NOT_A_SUBJECT
    return sounds_like_one and column.labels <= {"0", "1", "yes", "no"}


def ends_in_id(name: str) -> bool:
    spans = word_spans(name)
    return bool(spans) and name[slice(*spans[-1])].casefold() == "id" and not is_named(name, "model")


def names_a_class_list(name: str) -> bool:
    return bool(re.search(r"(labels|classes|categories|(^|class|label|target|category|display)names)$", squashed(name)))


def names_training_data(name: str) -> bool:
    """As train, X_train and train_predictions do, and adversarial_training does not."""
    return bool(re.fullmatch(r"x?train(ing)?(data|set|df)?", squashed(parse(name).affix)))


def around(label: str, name: str) -> Template:
    """What stands before the label in a name, and after it. A whole word counts first: b_prob ends in b too."""
    if words := list(re.finditer(rf"(?<![^\W_]){re.escape(label)}(?![^\W_])", name)):
        word = words[-1] if words[-1].end() == len(name) else words[0]
        return name[: word.start()], name[word.end() :]
    before, _, after = name.rpartition(label) if name.endswith(label) else name.partition(label)
    return before, after


def word_spans(name: str) -> list[tuple[int, int]]:
    spans = []
    for part in WORD.finditer(name):
        cuts = [0, *(hump.start() for hump in _CAMEL.finditer(part[0])), len(part[0])]
        spans += [(part.start() + start, part.start() + end) for start, end in pairwise(cuts)]
    return spans


@lru_cache(maxsize=2**17)  # each rule asks about every column, and there can be one per class
def parse(name: str, target: str = "") -> Name:
    """`target` names what is predicted, as "species" does in "species (predicted)", and is no affix."""
    if target and squashed(name) != squashed(target):
        name = re.sub(rf"(?i)(?<![^\W_]){re.escape(target)}(?![^\W_])", " ", name)
    if whole := _whole_name(name):
        return whole
    words, affixes = _split(name)
    affix = " ".join(affixes)
    for role, rows in WORDS.items():
        for rank, row in enumerate(rows):
            if words & set(row.split()):
                of_truth = role != "truth" and words & set(WORDS["truth"][0].split())
                numbers_the_class = role == "truth" and squashed(affix) == "id"  # as in true_id
                described = of_truth or (squashed(affix) in ABOUT_PREDICTIONS.split() and not numbers_the_class)
                return Name(None) if described else Name(role, rank, affix)
    if words & {"label", "labels", "class", "classes"} and re.fullmatch(r"top(k|\d+)", squashed(affix)):
        return Name("prediction", 1, affix)
    if (subject := _AFTER_P.fullmatch(name)) and squashed(subject[1]) not in ABOUT_PREDICTIONS.split():
        return Name("score", ABBREVIATED, subject[1])
    return Name(None, affix=affix)


def _whole_name(name: str) -> Name | None:
    if squashed(name) in ("test", "real"):  # these need a filler, as in y_test
        return None
    for text in (squashed(name), squashed("".join(_split(name, set(FILLERS.split()))[1]))):
        for role, rows in WHOLE_NAMES.items():
            for rank, row in enumerate(rows):
                if text in row.split() or (text[:1] == "y" and text[1:] in row.split()):
                    return Name(role, rank)
    return None


def _split(name: str, vocabulary: set[str] = _VOCABULARY) -> tuple[set[str], list[str]]:
    """The known words of a name, and the stretches between them as they are written."""
    words: set[str] = set()
    stretches: list[list[int]] = []
    in_stretch = False
    for start, end in word_spans(name):
        text = unicodedata.normalize("NFKC", name[start:end]).casefold()
        joined = re.fullmatch(f"({_ANY_WORD})({_ANY_WORD})?({_ANY_WORD})?", text)  # as in "ytrue"
        known = set(filter(None, joined.groups())) if joined else set()
        if known and known <= vocabulary:
            words |= known
            in_stretch = False
        elif in_stretch:
            stretches[-1][1] = end
        else:
            stretches.append([start, end])
            in_stretch = True
    return words, [name[start:end] for start, end in stretches]


def is_known(name: str) -> bool:
    """Whether a cell looks like the name of a column of results."""
    if len(name) > 100 or not re.search(r"[^\W\d_eE]", name):
        return False
    parsed = parse(name)
    return squashed(name) != "true" and parsed.role is not None and len(parsed.affix.split()) <= 1
