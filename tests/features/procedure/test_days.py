"""A study over several days."""

import tomllib

import pytest

import oz_jupyter as oz
from oz_jupyter.core.prompt import Memory
from oz_jupyter.core.rules.prompts import brief_for, prompt_for
from oz_jupyter.core.seats import Seat
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.procedure.assignment import holds_place
from oz_jupyter.features.procedure.commands import Direct
from oz_jupyter.features.procedure.steps import attendance
from oz_jupyter.features.procedure.view import ProcedureToolkit
from tests.core.play import Play
from tests.designs import parse_design, write

HOUR, DAY = 3600, 86_400
STUDY = """
[assistant]
backend = "rehearsal"
level = "auto"

[forms.diary]
items.useful = {text = "It was useful today."}
items.fun = {text = "It was fun today."}
items.missed = {type = "text", text = "What will you miss?", show_if = {day = 3}}
scales.liking = {items = ["useful", "fun"]}

[design]
consent = "May we?"
debrief = "It was a wizard."
abandon_minutes = 10

[design.days]
count = 3
forms = ["diary"]
code = "DAY{day}"
"""


def consented(design=STUDY):
    play = Play(tomllib.loads(design))
    play.commit(attendance(play.session, present=True))
    play.proceed()
    return play


def spend_day(play, said="Hello"):
    play.send(said)
    play.finish(f"You said {said}.")
    play.proceed()
    play.proceed(answers={"useful": 4})


def leave(play):
    play.commit(attendance(play.session, present=False))
    play.absent_since = play.now


def come_back(play):
    play.absent_since = None
    play.commit(attendance(play.session, present=True))


def next_day(play):
    play.wait(16 * HOUR)
    play.proceed()


@pytest.mark.rules
def test_the_reveal_comes_only_after_the_last_day_and_a_day_opens_only_in_its_time():
    play = consented()
    for day in (1, 2):
        spend_day(play)
        leave(play)
        play.wait(16 * HOUR - 1)
        play.restart()
        come_back(play)
        assert (play.page.title, play.page.code, play.page.yes) == (
            f"You have finished day {day} of 3",
            f"DAY{day}",
            None,
        )
        assert (play.page.opens_at - play.now).total_seconds() == 1
        assert "wizard" not in curtain(play.session, 0, play.now).model_dump_json()
        with pytest.raises(oz.OzError):
            play.proceed()
        with pytest.raises(oz.OzError, match="no chat"):
            play.send("Too early")
        play.wait(1)
        assert (play.page.title, play.page.opens_at) == (f"Day {day + 1} of 3", None)
        play.proceed()
        assert play.replies() == []
    play.proceed()
    assert [item.name for item in play.page.items] == ["useful", "fun", "missed"]
    play.proceed()
    assert (play.page.text, play.session.status) == ("It was a wizard.", "completed")
    assert len(play.logged("consent.answered")) == 1
    assert play.session.phase.breaks_s == 32 * HOUR


@pytest.mark.rules
@pytest.mark.parametrize("remember", [False, True])
def test_backend_and_wizard_know_the_earlier_days_only_if_the_study_says_so(remember):
    play = consented(STUDY + f"remember = {str(remember).lower()}")
    spend_day(play, "Ada")
    next_day(play)
    play.send("Who am I?")
    prompt, _ = prompt_for(play.session, play.session.work, Memory())
    known = [("Ada", "You said Ada.")] * remember
    assert [(past.prompt, past.reply) for past in prompt.missed] == known
    assert (prompt.history, prompt.number) == (prompt.missed, 1)
    assert any("day 2" in line for line in brief_for(play.session, "backend").instructions) == remember
    kit = ProcedureToolkit.of(play.state, play.session, Seat(role="owner")).course
    assert [(past.prompt, past.reply) for past in kit.recalled] == known


@pytest.mark.rules
def test_memory_leaves_out_practice_and_the_other_blocks_of_the_day():
    design = '[tasks.warm]\n[design]\npractice = "warm"\ntasks_each = 4\ndays = {count = 2, remember = true}'
    play, told = Play(tomllib.loads(design), backend="rehearsal", level="auto"), {}
    for name in ("practice", "1", "2", "3", "4"):
        if name == "3":
            next_day(play)
        play.send(name)
        told[name] = [past.prompt for past in prompt_for(play.session, play.session.work, Memory())[0].history]
        play.finish("Yes.")
        play.proceed()
    assert told == {"practice": [], "1": [], "2": [], "3": ["1", "2"], "4": ["1", "2"]}


@pytest.mark.rules
def test_nobody_is_given_up_on_between_days_unless_the_study_says_when():
    play = consented()
    spend_day(play)
    leave(play)
    play.wait(HOUR)
    play.do(Direct, action="skip")
    play.wait(30 * DAY)
    assert play.session.status == "open"
    come_back(play)
    leave(play)
    play.wait(601)
    assert play.session.status == "abandoned"

    play = consented(STUDY + "abandon_days = 2")
    spend_day(play)
    leave(play)
    play.wait(16 * HOUR + 2 * DAY - 1)
    assert play.session.status == "open"
    play.wait(1)
    assert (play.session.status, play.page.text) == ("abandoned", "It was a wizard.")


@pytest.mark.rules
def test_somebody_from_the_open_link_keeps_their_place_overnight():
    play = consented()
    play.session.phase.visit = "a browser's"
    spend_day(play)
    leave(play)
    play.wait(16 * HOUR + 3 * DAY - 1)
    assert holds_place(play.session, play.now)
    play.wait(1)
    assert not holds_place(play.session, play.now)


@pytest.mark.rules
def test_going_back_a_step_does_not_start_the_break_again():
    play = consented()
    spend_day(play)
    next_day(play)
    play.do(Direct, action="back")
    play.proceed(answers={"useful": 5})
    assert play.page.yes == "Continue"


@pytest.mark.rules
@pytest.mark.parametrize(
    ("design", "words"),
    [
        ('[conditions.a]\n[conditions.b]\n[design]\nwithin = ["a", "b"]\ndays = 3', "tasks_each = 3"),
        ('[design]\ndays = {count = 2, forms = ["dairy"]}', "dairy"),
        ("[design]\ndays = 0", "count.* 1"),
        ('[design]\ndays = "three"', "days"),
        (STUDY.replace("day = 3", "day = 4"), "day is never 4"),
    ],
)
def test_a_mistake_in_the_days_is_named(design, words):
    with pytest.raises(oz.OzError, match=words):
        parse_design(tomllib.loads(design))


@pytest.mark.full
def test_each_days_answers_are_in_the_frames_with_their_day_and_condition(study, folder):
    within = STUDY.replace("[design]", '[conditions.a]\n[conditions.b]\n[design]\nwithin = ["a", "b"]')
    write(folder, {"study.toml": within.replace("count = 3", "count = 4")})
    session = study.session("P01")
    session.proceed()
    for day in range(1, 5):
        session.send("Hello").wait_reply(30)
        session.proceed()
        session.proceed({"useful": day, "fun": day})
        if day < 4:
            assert study.sessions().next_day_at.notna().all()
            session.proceed()
    expected = [[1, "a", 1], [2, "a", 2], [3, "b", 3], [4, "b", 4]]
    assert study.blocks()[["day", "condition", "liking"]].to_numpy().tolist() == expected
    assert study.scores()[["day", "condition", "score"]].to_numpy().tolist() == expected
    assert study.turns().day.tolist() == study.plan(1).day.tolist() == [1, 2, 3, 4]
    assert study.sessions()[["status", "deviations"]].to_numpy().tolist() == [["completed", 3]]
    method = study.report(folder / "report.html").method.read_text()
    assert "The study took 4 days" in method and "1 of its 9 answers were skipped" in method


def test_order_effects_says_why_a_score_from_outside_the_blocks_has_none(study, folder):
    form = '[forms.exit]\nitems.fun = {text = "Fun"}\nscales.liking = {items = ["fun"]}\n'
    write(folder, {"study.toml": form + '[design]\nafter = ["exit"]'})
    session = study.session("P01")
    session.proceed()
    session.proceed({"fun": 3})
    with pytest.raises(oz.OzError, match="liking is not measured in each block"):
        study.order_effects("liking")


@pytest.mark.full
def test_the_report_counts_who_came_each_day_and_claims_no_order_where_every_day_is_alike(study, folder):
    between = STUDY.replace("[design]", '[conditions.a]\n[conditions.b]\n[design]\nbetween = ["a", "b"]')
    write(folder, {"study.toml": between})
    for name, days in (("P01", 2), ("P02", 1)):
        session = study.session(name)
        for day in range(1, days + 1):
            session.proceed()
            session.send("Hello").wait_reply(30)
            session.proceed()
            session.proceed({"useful": day, "fun": day})
    method = study.report(folder / "report.html").method.read_text()
    assert "each day: 2 on day 1, 1 on day 2." in method and "order of blocks" not in method


@pytest.mark.full
@pytest.mark.parametrize("remember", [False, True])
def test_after_a_restart_a_harness_knows_yesterday_only_if_the_study_says_so(folder, harnesses, model, remember):
    backend = f'backend = {{kind = "pi", model = "scripted", url = "{model.url}"}}'
    write(folder, {"study.toml": STUDY.replace('backend = "rehearsal"', backend) + f"remember = {remember}".lower()})
    with oz.Study(folder) as study:
        session = study.session("P01")
        session.proceed()
        session.send("My cat is Mitzi").wait_reply(90)
        session.proceed()
        session.proceed({"useful": 4})
    with oz.Study(folder) as study:
        session = study.session("P01")
        session.direct("skip")
        session.send("Who is my cat?").wait_reply(90)
    asked = str(model.requests[-1].body)
    assert "Who is my cat?" in asked and ("Mitzi" in asked, "This is day 2" in asked) == (remember, remember)
