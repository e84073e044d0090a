"""Forms that branch, shuffle, check and screen."""

import json

import pytest

import oz_jupyter as oz
from tests.designs import parse_design, write
from tests.wire import Wire

STUDY = """
[assistant]
backend = "rehearsal"
[conditions.brief]
[conditions.long]

[forms.about]
if_wrong = "screen out"
items.age = {type = "number", text = "Age?", max = 120, right = {min = 18}}
items.tools = {text = "Which?", options = ["vim", "emacs"], multiple = true, other = true}
items.why = {type = "text", text = "Why vim?", show_if = {tools = "vim"}, required = true}

[forms.quiz]
retries = 1
if_wrong = "fail"
items.secret = {text = "What is the task?", options = ["Sort", "Count"], right = "Sort"}

[forms.length]
show_if = {condition = "long"}
shuffle = true
items.was = {text = "The replies were", rows = {long = "too long", dull = "dull", slow = "slow"}, shuffle = true}
items.keys = {text = "I missed my keys.", show_if = {about.tools = ["emacs", "Other"]}}
items.more = {text = "Was there more?", options = ["Yes", "No"]}
items.what = {type = "text", text = "What?", show_if = {more = "Yes"}}
scales.tedium = {items = ["was"]}

[design]
within = ["brief", "long"]
order = "fixed"
consent = "May we?"
before = ["about"]
after_block = ["length"]
after = ["quiz"]
debrief = "It was a person."
code = "DONE"
screened_out = {code = "OUT", redirect = "https://recruiter.example/?cc={code}"}
failed_check = {code = "FAIL"}
declined = {code = "NO", text = "Please return the study."}
"""
ADULT = {"age": 30, "tools": ["emacs"]}


@pytest.fixture
def study(study, folder):
    write(folder, {"study.toml": STUDY})
    return study


def page_of(session):
    with Wire.of(session.link()) as wire:
        wire.catch_up()
        return next(frame["surround"]["page"] for frame in reversed(wire.frames) if frame.get("surround"))


def taken_to(study, name, *answers):
    session = study.session(name)
    for given in answers:
        session.proceed(given)
    return session


def test_a_screener_ends_the_study_with_no_row_and_no_reveal(study):
    page = page_of(taken_to(study, "P1", {}, {"age": 17}))
    assert (page["kind"], page["code"], page["url"]) == ("end", "OUT", "https://recruiter.example/?cc=OUT")
    taken_to(study, "P2", {}, ADULT)
    sessions = study.sessions().set_index("session")
    assert (sessions.ending["P1"], sessions.left_out["P1"], sessions.plan_row["P2"]) == ("screened out", "excluded", 1)
    assert set(study.answers().session) == {"P2"} and "debrief" not in str(study.events().query("session == 'P1'").data)


def test_a_check_gives_its_retries_keeps_its_answer_secret_and_then_still_debriefs(study):
    session = taken_to(study, "P1", {}, ADULT, {}, {}, {}, {"secret": "Count"})
    page = page_of(session)
    assert page["wrong"] == ["secret"] and "1 more try" in page["notice"] and "right" not in page["items"][0]
    session.proceed({"secret": "Count"})
    assert page_of(session)["text"] == "It was a person."
    session.proceed()
    assert page_of(session)["code"] == "FAIL"

    assert (
        page_of(taken_to(study, "P2", {}, ADULT, {}, {}, {}, {"secret": "Count"}, {"secret": "Sort"}, {}))["code"]
        == "DONE"
    )
    checks = study.answers(include="excluded").query("item == 'secret'")
    assert checks[["correct", "mistakes"]].values.tolist() == [[False, 2], [True, 1]]


def test_somebody_who_declines_gets_that_code_on_either_kind_of_link(study):
    with Wire.of((session := study.session("P1")).link()) as wire:
        wire.ask("proceed", page=None, action="decline")
    with Wire.of(study.link()) as wire:
        pages = [page_of(session), wire.first["declined"]]
    assert [(page["code"], page["text"]) for page in pages] == [("NO", "Please return the study.")] * 2


def test_only_what_was_asked_has_a_row(study):
    session = taken_to(study, "P1", {})
    for answers, said in (({"tools": ["vim"]}, "needs an answer"), ({"why": "Habit"}, "is not asked")):
        with pytest.raises(oz.OzError, match=said):
            session.proceed({"age": 30} | answers)
    session.proceed({"age": 30, "tools": ["nano"]})
    session.proceed()
    assert page_of(session)["kind"] == "task", "The form is only for the other condition"
    session.proceed()
    assert "long" not in json.dumps([item["show_if"] for item in page_of(session)["items"]])
    session.proceed({"was_long": 1, "was_dull": 2, "was_slow": 3, "more": "No"})
    answers = study.answers()
    assert [*answers["item"].unique()] == ["age", "tools", "was_long", "was_dull", "was_slow", "keys", "more"]
    assert answers.query("option == 'Other'")[["value", "text"]].values.tolist() == [[1, "nano"]]
    assert study.blocks().set_index("condition").tedium.dropna().to_dict() == {"long": 2}


def test_a_shuffle_is_each_persons_own_is_recorded_and_keeps_what_belongs_together(study):
    orders = set()
    for number in range(5):
        session = taken_to(study, f"P{number}", {}, ADULT, {}, {})
        names = [item["name"] for item in page_of(session)["items"]]
        assert names.index("what") == names.index("more") + 1
        assert "was was was" in " ".join(name[:3] for name in names)
        session.proceed({"more": "Yes"})
        assert (
            study.answers().query(f"session == 'P{number}' and block == 2").sort_values("order")["item"].tolist()
            == names
        )
        orders.add(tuple(names))
    assert len(orders) > 2


def test_a_rehearsal_takes_every_branch_to_every_ending(study):
    assert study.rehearse().empty
    assert set(study.sessions(include="bot").ending) == {"finished", "screened out", "failed a check", "declined"}
    assert {"why", "keys", "what"} < set(study.answers(include="bot")["item"])


YES_NO = {"text": "Do you?", "options": ["Yes", "No"]}


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ({"items": {"a": YES_NO, "b": {"text": "B", "show_if": {"a": "yes"}}}}, "a is never 'yes'"),
        ({"items": {"b": {"text": "B", "show_if": {"a": "Yes"}}, "a": YES_NO}}, "settled by then"),
        ({"items": {"a": YES_NO}, "show_if": {"condition": "x"}}, "settled by then"),
        ({"items": {"a": YES_NO | {"right": "Maybe"}}}, "Nobody could give"),
        ({"items": {"a": YES_NO | {"right": {"min": 1}}}}, "A range is for a number"),
        ({"items": {"a": YES_NO}, "retries": 1}, "is for checks"),
        ({"items": {"a": YES_NO | {"right": "Yes"}}, "if_wrong": "screen out"}, "A screener is in the list"),
        ({"items": {"a": {"text": "A", "rows": {"b": "B"}}, "a_b": "C"}}, "Two items"),
    ],
)
def test_a_form_that_cannot_do_what_it_says_is_refused(form, said):
    design = {"within": ["x", "y"], "after": ["f"]}
    with pytest.raises(oz.OzError, match=said):
        parse_design({"conditions": {"x": {}, "y": {}}, "forms": {"f": form}, "design": design})
