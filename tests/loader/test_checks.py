"""Each check stops at its kind of file with advice that works, and lets its near neighbours through."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import binary, evaluation, multiclass, values
from sklearn.metrics import accuracy_score, roc_auc_score

import reportgen
from reportgen import InputError

TWO, FOUR = binary(200, skill=2.5).round(4), multiclass(200)
T, P, S = TWO.y_true, TWO.y_pred, TWO.y_score
VECTORS = FOUR.filter(like="prob").to_numpy()
NOISE = pd.Series(np.random.default_rng(1).integers(2, size=200))
RIGHT, RIGHT_OF_FOUR = accuracy_score(T, P), accuracy_score(FOUR.y_true, FOUR.y_pred)
IDS = pd.Series(np.random.default_rng(2).permutation(200) + 7000)
WORDS, ANSWERS = (own.map({0: "ham", 1: "spam"}) for own in (T, P))
SENTENCES = "I would say " + ANSWERS + " here"


def csv(**columns):
    return pd.DataFrame(columns)


# The files, the first advice, and the accuracy once it is followed.
DOUBTFUL = {
    "counts under any name": (
        [csv(truth=[0, 0, 1, 1], pred=[0, 1, 0, 1], Fälle=[90, 10, 20, 80])], "--count 'Fälle'", 0.85
    ),
    "counts by region": (
        [csv(site=[*"aaaabbbb"], truth=[0, 0, 1, 1] * 2, pred=[0, 1] * 4, k=[45, 5, 10, 40] * 2)], "--count 'k'", 0.85
    ),
    "counts of a perfect model": ([csv(truth=["a", "b"], pred=["a", "b"], k=[15, 29])], "--count 'k'", 1),
    "counts that lost their region": (
        [csv(truth=[0, 0, 1, 1] * 2, pred=[0, 1] * 4, count=[45, 5, 10, 40] * 2)], "--count 'count'", 0.85
    ),
    "counts under the name id": ([csv(truth=[0, 0, 1, 1], pred=[0, 1] * 2, id=[90, 10, 20, 80])], "--count 'id'", 0.85),
    "a placeholder": ([csv(y_true=[*T, -1, -1], y_pred=[*P, 0, 1])], "--missing=-1", RIGHT),
    "a placeholder among words": (
        [csv(y_true=["cat", "dog", "unlabeled"] * 9, y_pred=["cat", "dog", "cat"] * 9)], "--missing 'unlabeled'", 1
    ),
    "runs under any name": (
        [csv(lr=np.repeat(["0.1", "0.01"], 200), y_true=[*T, *T], y_pred=[*P, *P])], "--model-column 'lr'", RIGHT
    ),
    "runs in shuffled rows": (
        [csv(method=np.repeat(["a", "b"], 200), y_true=[*T, *T], y_pred=[*P, *P]).sample(frac=1, random_state=0)],
        "--model-column 'method'",
        RIGHT,
    ),
    "a tuning grid": (
        [csv(rowIndex=[*IDS, *IDS], obs=[*T, *T], pred=[*P, *P], no=range(400), mtry=np.repeat([2, 4], 200))],
        "--model-column 'mtry'",
        RIGHT,
    ),
    "a rank that is no id": (
        [csv(rank=S.rank(method="first").astype(int), pred=P), csv(row=range(1, 201), label=T)], "--id none", RIGHT
    ),
    "two of four classes in another coding": (
        [csv(label=FOUR.y_true.replace({0: 1, 1: 0}), indexed=FOUR.y_true, prediction=FOUR.y_pred)],
        "--truth 'indexed'",
        RIGHT_OF_FOUR,
    ),
    "a confidence without its prediction": (
        [csv(y_true=T, score=np.maximum(S, 1 - S), best=P)], "--pred 'best'", RIGHT
    ),
    "another truth": ([csv(label=NOISE, outcome=T, pred=P)], "--truth 'outcome'", RIGHT),
    "the truth in another coding": ([csv(y_true=1 - T, indexed=T, prediction=P)], "--truth 'indexed'", RIGHT),
    "another prediction": ([csv(y_true=T, response=NOISE, forest=P)], "--pred 'forest'", RIGHT),
    "the other class’s score": ([csv(y_true=T, prob=1 - S)], "--score-of '0'", RIGHT),
    "a vector in another order": (
        [csv(y_true=FOUR.y_true, probs=VECTORS[:, [2, 0, 1, 3]].tolist())], "--classes 2,0,1,3", RIGHT_OF_FOUR
    ),
    "sentences": (
        [csv(gold=WORDS, pred=ANSWERS.where(P.index % 4 > 0, SENTENCES))], "--answers named", RIGHT
    ),
    "stray quotes": (
        ["text\ty_true\ty_pred\n" + '"a\t1\t1\nb\t0\t1\nc\t0\t0\nd"\t1\t1\n' * 5], "--quoting none", 0.75
    ),
}  # fmt: skip


def arguments(files, contents):
    files(dict(zip(("r.csv", "t.csv"), contents, strict=False)))
    return ["r.csv", *["--truth-file", "t.csv"] * (len(contents) > 1), "--format", "json"]


@pytest.mark.parametrize(("contents", "advice", "accuracy"), DOUBTFUL.values(), ids=DOUBTFUL)
def test_a_doubt_stops_the_run_and_every_advice_gets_through(files, run, contents, advice, accuracy):
    given = arguments(files, contents)
    status, _, message = run("build", *given)
    assert (status, advice in message, Path("report").exists()) == (2, True, False)
    for other in re.findall(r"(?:[Aa]dd|or) (--[\w-]+[ =](?:'.*?'|[\w,-]+\w|\w))", message):
        status, _, further = run("build", *given, *shlex.split(other))
        assert status == 0 or (further != message and "\nAdd --" in further)
    assert run("build", *given, *shlex.split(advice))[0] == 0
    assert values(reportgen.load("report").evaluation)["accuracy"] == pytest.approx(accuracy)


INNOCENT = {
    "a feature of whole numbers": ([csv(y_true=T, y_pred=P, visits=IDS % 7)], RIGHT),
    "a feature called count": ([csv(y_true=T, y_pred=P, count=IDS % 7)], RIGHT),
    "a few numbered rows": ([csv(no=[1, 2, 3, 4], truth=[0, 0, 1, 1], pred=[0, 1, 0, 1])], 0.5),
    "-1 as a class": ([csv(y_true=2 * T - 1, y_pred=2 * P - 1)], RIGHT),
    "-1 beside one other class, never predicted": ([csv(y_true=2 * T - 1, y_pred=1)], T.mean()),
    "unknown as such": ([csv(y_true=["cat", "dog", "unknown"] * 9, y_pred=["cat", "unknown", "unknown"] * 9)], 2 / 3),
    "a model at chance": ([csv(label=T, pred=NOISE, member=IDS % 2)], accuracy_score(T, NOISE)),
    "a model that copies a feature": ([csv(y_true=T, y_pred=NOISE, member=NOISE)], accuracy_score(T, NOISE)),
    "a model that is always wrong": ([csv(y_true=T, y_pred=1 - T)], 0),
    "a feature that the model follows": ([csv(label=T, pred=P, flagged=P)], RIGHT),
    "a feature called model": (
        [csv(id=IDS, model=np.array(["Golf", "Polo", "Up"])[IDS % 7 % 3], y_true=T, y_pred=P)], RIGHT
    ),
    "a loss beside the score": ([csv(y_true=T, y_prob=S, brier_score=(T - S) ** 2)], RIGHT),
    "a prediction and its confidence without a header": (
        [csv(a=ANSWERS, b=np.maximum(S, 1 - S)).to_csv(sep=" ", header=False, index=False), csv(label=WORDS)], RIGHT
    ),
    "a matrix with tabs": (["actual \\ predicted\tno\tyes\nno\t50\t10\nyes\t5\t35\n"], 0.85),
    "a few sentences": ([csv(gold=ANSWERS, pred=ANSWERS.where(P.index >= 2, SENTENCES))], 0.99),
    "text of several lines": ([csv(text='Dear all,\n"yes", 1,1\nbye', y_true=T, y_pred=P)], RIGHT),
    "ids under other names": ([csv(ticket=IDS, pred=P), csv(label=T, no=IDS).sort_values("no")], RIGHT),
    "a test set in class order": ([csv(pred=P[T.argsort()]), csv(label=T.sort_values())], RIGHT),
}  # fmt: skip


@pytest.mark.parametrize(("contents", "accuracy"), INNOCENT.values(), ids=INNOCENT)
def test_a_near_neighbour_is_read_without_a_question(files, run, contents, accuracy):
    assert run("build", *arguments(files, contents))[::2] == (0, "")
    assert values(reportgen.load("report").evaluation)["accuracy"] == pytest.approx(accuracy)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ([csv(y_score=S.sort_values()), csv(y_true=T)], "sorted by its own outputs"),
        ([csv(y_pred=P, age=IDS % 50)[::-1], csv(y_true=T, age=IDS % 50)], "“age” in different orders"),
        ([csv(y_pred=P, week=IDS % 50)[::-1], csv(y_true=T, wk=IDS % 50)], "“week” in different orders"),
        ([csv(id=T.index, pred=P[::-1].values, no=IDS[::-1].values), csv(id=T.index, label=T, no=IDS)], "“no” in"),
        ([csv(target=T, utilisation=IDS % 97 / 100)], "--score COLUMN"),
        ([csv(truth=[0, 0, 1, 1], pred=[0, 1] * 2, part=[40.5, 9.5, 6, 44])], "need the counts"),
        ([csv(y_true=FOUR.y_true, **{f"prob_{n}": np.sort(VECTORS)[:, ~n] for n in range(4)})], "every row is sorted"),
        (["fold,tp,fn,fp,tn\n1,9,1,2,8\n2,8,2,1,9\nOverall,17,3,3,17\n"], "sum of the others"),
        (["actual,no,yes\nno,50,#REF!\nyes,5,35\n"], "not whole counts"),
        ([FOUR.assign(prob_0=["about 0.2", *FOUR.prob_0[1:]])], "is not a number"),
        (["is_fraud,flagged,n\n0,0,190\n1,0,3\n1,1,7\n"], "--truth COLUMN"),
        ([csv(y_pred=P[IDS.argsort()]), csv(y_true=T, ticket=IDS)], "sorted by “ticket”"),
        ([csv(y_true=FOUR.y_true, y_pred=(FOUR.y_pred + 1) % 4)], "number the classes differently"),
        (["actual,pred,count\nno,no,50\n,yes,10\nyes,no,5\n,yes,35\n"], "Repeat the label"),
    ],
)
def test_a_doubt_that_only_the_file_can_settle(files, run, contents, message):
    status, _, said = run("build", *arguments(files, contents))
    assert (status, message in said) == (2, True)


def test_both_readings_are_shown():
    with pytest.raises(InputError) as error:
        evaluation(csv(y_true=T, prob=1 - S))
    assert all(f"{roc_auc_score(T, score):.2f}" in str(error.value) for score in (S, 1 - S))


@pytest.mark.parametrize("options", [{"truth": "label"}, {"truth": "label", "pred": "pred"}])
def test_what_the_user_says_is_not_second_guessed(options):
    assert values(evaluation(csv(label=NOISE, outcome=T, pred=P), **options))["accuracy"] == accuracy_score(NOISE, P)


def test_advice_that_leads_to_an_implausible_reading_is_not_given():
    with pytest.raises(InputError, match="--positive 'spam'") as error:
        evaluation(csv(y_true=WORDS, score=S))
    assert "--positive 'ham'" not in str(error.value)


@pytest.mark.parametrize(
    "content",
    [
        *("CUDA error: out of memory\n", "<html>404</html>", "version https://git-lfs.github.com/spec/v1\n", ""),
        *("error,detail\nOOM,cannot allocate\n", "status,message\nfailed,out of memory\n", csv(id=IDS, y_true=T)),
    ],
)
def test_a_sibling_that_holds_no_results_stops_the_run(files, content):
    files({"runs/a.csv": TWO, "runs/b.csv": content, "runs/notes.txt": "Tried two models.\n"})
    files({"runs/history.csv": "epoch,error\n1,0.3\n2,0.2\n", "runs/labels.csv": csv(id=IDS, y_true=T)})
    with pytest.raises(InputError, match=r"b\.csv"):
        evaluation("runs")
    Path("runs/b.csv").unlink()
    assert len(evaluation("runs").models) == 1


@pytest.mark.parametrize("name", ["r.feather", "r.parquet"])
def test_counts_are_seen_among_columns_that_would_not_be_read(files, name):
    truth, predicted = np.divmod(np.arange(90_000), 300)
    frame = csv(truth=truth, pred=predicted, k=np.random.default_rng(0).integers(10**6, size=len(truth)))
    getattr(frame, f"to_{name[2:]}")(name)
    with pytest.raises(InputError, match="--count 'k'"):
        evaluation(name)


def test_files_sorted_by_their_mistakes_are_not_paired():
    frames = {
        name: csv(y_true=FOUR.y_true, y_pred=FOUR.y_pred.where(IDS % n > 0, 0)) for name, n in [("a", 5), ("b", 7)]
    }
    assert evaluation(frames).standing is not None
    in_order = {name: own.iloc[np.lexsort([own.y_true == own.y_pred, own.y_true])] for name, own in frames.items()}
    assert evaluation({name: own.reset_index(drop=True) for name, own in in_order.items()}).standing is None


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("<think>ham or spam?</think>\nspam", True),
        ("__label__spam", True),
        ("我认为这是spam邮件", True),
        ("No, this is spam, I am sure.", True),
        ("I would not say that this message is spam.", False),
        ("Das ist doch nicht spam.", False),
        ("It may be ham or spam.", False),
        ("It is from spam_folder here.", False),
    ],
)
def test_what_a_sentence_names(answer, is_right):
    report = evaluation(csv(gold=["ham", "spam"], pred=["ham", answer]), answers="named")
    assert values(report)["accuracy"] == (1 + is_right) / 2
