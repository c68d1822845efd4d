"""A plan is printed, edited and pinned."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, binary, evaluation, multiclass, values

import reportgen
from reportgen import InputError

FRAME = binary(80).round(3)


@pytest.fixture
def pinned(files, run):
    files({"r.csv": FRAME})
    Path("plan.toml").write_text(run("plan", "r.csv")[1])
    return Path("plan.toml")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("sample", [path for path in sorted(SAMPLES.iterdir()) if path.is_dir()], ids=lambda p: p.name)
def test_a_plan_gives_the_report_that_inference_does(sample):
    plan, inferred = reportgen.plan(sample), evaluation(sample)
    for given in (plan, str(plan)):
        assert evaluation(sample, plan=given).models == inferred.models


def test_the_plan_of_arrays():
    plan = reportgen.plan(y_true=FRAME.y_true, y_score=FRAME.y_score)
    later = binary(seed=1)
    assert values(evaluation(y_true=later.y_true, y_score=later.y_score, plan=plan)) == values(evaluation(later))


def test_next_weeks_file_has_another_name_more_rows_and_more_columns(files, pinned):
    later = binary(300, seed=1)
    files({"later.csv": later.assign(actual=0, model=["a", "b"] * 150, split="train").iloc[:, ::-1]})
    assert values(evaluation("later.csv", plan=pinned)) == pytest.approx(values(evaluation(later)))


@pytest.mark.parametrize(
    ("later", "field"),
    [
        (FRAME.rename(columns={"y_true": "actual"}), "truth"),
        (FRAME.drop(columns="y_pred"), "prediction"),
        (FRAME.drop(columns="y_score"), "scores"),
        (FRAME.assign(y_true=FRAME.y_true + 1), "classes"),
        (FRAME.to_csv(sep=";"), "delimiter"),
        (FRAME.assign(y_pred="maybe"), "classes"),
        (FRAME.assign(y_score=100 * FRAME.y_score), "scale"),
    ],
)
def test_a_file_that_no_longer_fits_names_the_field(files, pinned, later, field):
    with pytest.raises(InputError, match=f"`{field}` in the plan"):
        evaluation(files({"r.csv": later}), plan=pinned)


def test_probabilities_do_not_pass_for_logits():
    plan = reportgen.plan(FRAME.assign(y_score=FRAME.y_score * 9 - 4.5), logits=True)
    with pytest.raises(InputError, match="`scale` in the plan"):
        evaluation(FRAME, plan=plan)


def test_an_edit_is_followed_and_not_second_guessed(pinned):
    edit(pinned, 'scores-of = ["1"]', 'scores-of = ["0"]')
    assert values(evaluation("r.csv", plan=pinned))["roc_auc"] == pytest.approx(
        1 - values(evaluation(FRAME))["roc_auc"]
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "Upgrade reportgen"),
        ("version = 1", "", "`version` unset"),
        ("delimiter", "delimeter", "Did you mean “delimiter”"),
        ('"probability"', '"odds"', "scale"),
        ("header = 1", "header = ", "not valid TOML"),
        ('positive = "1"', 'positive = "2"', "`positive`"),
        ('"y_pred"', '"y_true"', "`prediction`"),
        ('"utf-8"', '"utf-9"', "`encoding`"),
    ],
)
def test_a_faulty_plan_is_named(pinned, old, new, message):
    edit(pinned, old, new)
    with pytest.raises(InputError, match=message):
        evaluation("r.csv", plan=pinned)


@pytest.mark.parametrize(
    "options",
    [{"truth": "y_pred"}, {"positive": "0"}, {"delimiter": ";"}, {"logits": True}, {"weight": "y_score"}, {"id": "x"}],
    ids=str,
)
def test_an_option_may_not_contradict_the_plan(pinned, options):
    with pytest.raises(InputError, match="contradicts the plan"):
        evaluation("r.csv", plan=pinned, **options)


def test_an_option_may_repeat_the_plan_or_be_about_the_report(pinned):
    options = {"truth": "y_true", "positive": "1", "count": "none", "threshold": 0.3, "metric": "f1"}
    assert evaluation("r.csv", plan=pinned, **options).models == evaluation("r.csv", **options).models


def test_the_command_ignores_options_that_are_not_about_reading(pinned, run):
    assert run("plan", "r.csv", "--metric", "f1", "--require", "recall >= 0.99", "-o", "x")[:2] == (
        0,
        pinned.read_text(),
    )
    assert not Path("x").exists()


def test_one_plan_in_the_settings_serves_every_run_of_a_site(files, run):
    odd = FRAME.set_axis(["a", "b", "c"], axis=1)
    files({"runs/one/m.csv": odd, "runs/two/n.csv": odd[:60], "runs/reportgen.toml": 'plan = "plan.toml"'})
    Path("runs/plan.toml").write_text(str(reportgen.plan("runs/one/m.csv", truth="a", pred="b")))
    for positive, metric in (("1", "recall"), ("0", "specificity")):
        edit(Path("runs/plan.toml"), 'positive = "1"', f'positive = "{positive}"')
        recall = values(evaluation(FRAME))[metric]
        assert run("site", "runs", "--format", "html,json")[0] == 0
        (stored,) = Path("site").glob("**/one*/report.json")
        assert json.loads(stored.read_bytes())["models"][0]["metrics"]["recall"]["value"] == recall


def test_a_plan_holds_no_cell_beyond_labels():
    frame = multiclass(60)[["y_true"]].map("abcd".__getitem__).map("class {}".format)
    predicted = np.where(
        frame.index < 3, ["call me on 555 0199, it is urgent", "Jane Roe 3/4", "x@y.z"] * 20, frame.y_true
    )
    frame = frame.assign(y_pred=predicted, id=frame.index.map("secret{}".format), note="secret")
    plan = str(reportgen.plan(frame))
    assert not any(word in plan for word in ("secret", "555", "Jane", "x@y"))
    assert evaluation(frame, plan=plan).models == evaluation(frame).models


def test_any_text_stays_text():
    labels = ['a "b"', "c\\d # e", "f\ng", "\x7f\u202e", "😀"]
    frame = pd.DataFrame({'true "x"\n#': labels * 4, "y_pred": labels * 4})
    plan = str(reportgen.plan(frame))
    assert sorted(tomllib.loads(plan)["classes"]) == sorted(labels)
    assert values(evaluation(frame, plan=plan))["accuracy"] == 1


def test_delimiter_and_encoding_can_be_given(files):
    files({"r.csv": "y_true^y_pred\nПётр^Пётр\nЯн^Пётр\n".encode("koi8-r")})
    assert evaluation("r.csv", delimiter="^", encoding="koi8-r").classes == ["Пётр", "Ян"]
    with pytest.raises(InputError, match="--encoding"):
        evaluation("r.csv", delimiter="^", encoding="utf-8")
