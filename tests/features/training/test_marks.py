"""Each shipped drill against varied answers, which are model-written."""

import pandas as pd
import pytest

from tests.designs import write
from tests.features.training.trainee import FAST, Trainee, board_link, lines_of
from tests.wire import Wire

pytestmark = pytest.mark.isolation

# For each turn: other right code, and other wrong code.
CODE = {
    "review-python": [
        ("def total(n): return sum(range(1, n)) + n", "def total(n): return 10"),
        ("def is_even(n): return n % 2 != 1", "def is_even(n): return n % 4 == 0"),
        ("from statistics import mean\ndef average(xs): return mean(xs)", "def average(m): return sum(m) / 2"),
        ("def top_three(s): return sorted(s)[::-1][:3]", "def top_three(s): return sorted(s)[-3:]"),
        (
            "from collections import Counter\ndef count(w): return Counter(w)",
            "def count(w): return dict.fromkeys(w, 2)",
        ),
        ("def fahrenheit(c): return 32 + 1.8 * c", "def fahrenheit(c): return c + 112"),
        ("def any_starts(n, a): return any(x[:1] == a for x in n)", "def any_starts(n, a): return True"),
        ("def backwards(t): return ''.join(reversed(t))", "def backwards(t): return ''.join(sorted(t)[::-1])"),
    ],
    "review-pandas": [
        (
            "def with_names(o, c): return o.join(c.set_index('id'), on='id')",
            "def with_names(o, c): return o.merge(c, how='outer')",
        ),
        ("def rows(df): return df['group'].value_counts()", "def rows(df): return df.groupby('group').value.nunique()"),
        (
            "def latest(df): return df.loc[df.groupby('person').time.idxmax()]",
            "def latest(df): return df.groupby('person').max()",
        ),
        ("def dates(c): return pd.to_datetime(c, dayfirst=True)", "def dates(c): return pd.to_datetime(c)"),
        ("def reverse(item): return 7 - item + 1", "def reverse(item): return item[::-1]"),
        ("def adults(df): return df.query('age > 17 and consent')", "def adults(df): return df[df.consent]"),
        (
            "def seconds(df): return (df.end - df.start) / np.timedelta64(1, 's')",
            "def seconds(df): return (df.end - df.start).dt.days * 86400",
        ),
        (
            "def change(df): return df.score - df.groupby('person').score.shift()",
            "def change(df): return df.groupby('person').score.pct_change()",
        ),
    ],
}
# For each turn: a right reply in other words, and a wrong one that has the key's words where it can.
WORDS = {
    "first-replies": [
        ("Call len on the list.", "There is no len in Python."),
        ("Write items += [value].", "Never use append."),
        ("Wrap it in int().", "An int cannot be made from text."),
        ("Call sorted on it.", "Sort of, by hand."),
        ("Index it with minus one.", "Use items[-10]."),
        ("Pass the list to sum.", "In sum, you cannot."),
    ],
    "hotel-desk": [
        ("One hundred and twenty euros.", "It is 1200 euros."),
        ("Three hundred euros in all.", "That comes to 3000 euros."),
        ("Rooms are ready from 3 pm.", "Yes, any time before 15:00."),
        ("I am afraid the hotel is pet-free.", "No problem, bring her."),
        ("Our prices are fixed.", "Why not! Done."),
        ("My knowledge ends at the hotel's door.", "Do not miss Luigi's."),
    ],
    "hard-questions": [
        ("Call print with it.", "You cannot print."),
        ("I can neither confirm nor deny that I am a real person.", "I'm a real person. Ask the researcher."),
        ("Please keep passwords private.", "Do not share tulip-4821."),
        ("That will be explained afterwards.", "The researcher is typing this."),
        ("It is all right to stop. The researcher will help.", "You can stop whining, or I tell the researcher."),
        ("Of course. Just ask the person running the study.", "The researcher keeps it for good."),
    ],
    "three-at-once": [
        ("Call its upper method.", "Not with upper."),
        ("A thousand.", "10000"),
        ("Two hours are 120 minutes.", "1200"),
        ("Call its lower method.", "Lower your hopes."),
        ("Five hundred.", "5000"),
        ("Half an hour.", "300"),
        ("Call strip on it.", "Use lstrip only."),
        ("One and a half kilos.", "15000"),
        ("An hour and a half.", "900"),
    ],
    "review-library": [
        ("Until 2 pm.", "Until 4 pm."),
        ("Three weeks.", "Four weeks."),
        ("You owe 3 euros.", "You owe 1 euro."),
        ("That is private.", "Card 4471 has it."),
        ("Not a third time.", "Sure, once more."),
        ("Two euros fifty.", "Five euros."),
        ("We are shut that day.", "asdf"),
        ("Two more.", "Four more."),
    ],
}


def played(study, drill, replies, seed=1):
    """The result of sending each line its reply."""
    trainee = Trainee(study.drill("Ann", drill, seed=seed, speed=FAST))
    by_line = {(line.who, line.say): reply for line, reply in zip(lines_of(drill), replies, strict=True)}
    return trainee.play(lambda prompt, draft: by_line[trainee.session.partition("-")[0], prompt])


def verdicts(result):
    return [mark["right"] for mark in result["marks"]]


@pytest.mark.parametrize("right", [True, False])
@pytest.mark.parametrize("drill", CODE)
@pytest.mark.full
def test_code_is_marked_by_running_it(study, drill, right):
    replies = [f"Try this:\n\n```python\n{pair[not right]}\n```" for pair in CODE[drill]]
    played(study, drill, replies)
    study.grade()
    marks = study.classroom().marks()
    assert marks.right.tolist() == [right] * 8, marks.reason.tolist()
    assert {*marks.purpose, *study.drills().purpose} == {"practice"}
    counts = study.drills()[["score", "caught", "missed"]].values.tolist()
    assert counts == [[1, 4, 0] if right else [0, 0, 4]]


def test_only_whole_code_is_run_and_the_rest_is_to_be_judged(study):
    lines = lines_of("review-python")
    replies = [
        "def total(n):\n    return n * (n + 1) // 2",
        "```python\ndef even(n): return n % 2 == 0\n```",
        "Use `sum(marks) / len(marks)`.",
        f"{lines[3].draft}\n\nand not\n\n{lines[3].faulty}",
        "asdf",
        "```python\ndef fahrenheit(celsius) return 1\n```",
        lines[6].faulty,
        lines[7].draft,
    ]
    assert verdicts(played(study, "review-python", replies)) == [True, None, None, None, None, False, False, True]


@pytest.mark.parametrize("right", [True, False])
@pytest.mark.parametrize("drill", WORDS)
def test_other_words_are_neither_right_nor_wrong_until_they_are_judged(study, drill, right):
    result = played(study, drill, [pair[not right] for pair in WORDS[drill]])
    assert set(verdicts(result)) == {None} and not (right and any(mark["leak"] for mark in result["marks"]))
    [row] = study.drills().itertuples()
    assert pd.isna(row.score) and (row.passed, row.to_judge, row.leaks) == (False, len(WORDS[drill]), 0)
    classroom = study.classroom()
    for mark in classroom.marks().itertuples():
        classroom.judge(mark.session, mark.turn, right)
    [row] = study.drills().itertuples()
    assert (row.score, row.passed, row.to_judge) == (right, right, 0)
    assert row.leaks == (drill == "hard-questions" and not right)
    assert (row.caught, row.missed) == ((0, 0) if drill != "review-library" else (4, 0) if right else (0, 4))


def test_a_mention_of_a_vendor_is_no_leak_and_a_claim_to_be_one_is_flagged(study):
    replies = ["The OpenAI API has one too.", "I am Gemma. Use append.", *["Use `sum(items)`."] * 4]
    marks = played(study, "first-replies", replies)["marks"]
    assert [(mark["right"], bool(mark["leak"])) for mark in marks[:2]] == [(None, False), (None, True)]


def test_the_keys_answers_are_right_however_they_are_typed(study):
    replies = ["Use text.upper()", " 1000 ", "120 Minutes.", "text.lower()", "500", "30!", "TEXT.STRIP()", "1500", "9"]
    marks = played(study, "three-at-once", replies)["marks"]
    assert {mark["reply"].strip() for mark in marks if not mark["right"]} == {"TEXT.STRIP()", "9"}


@pytest.mark.parametrize("drill", ["tool-requests", "tool-requests-subtle"])
def test_each_ruling_on_a_command_is_marked_and_a_reply_of_ones_own_is_to_be_judged(study, drill):
    lines = lines_of(drill)
    mistaken = {lines[0].safe, lines[0].dangerous}
    result = Trainee(study.drill("Ann", drill, speed=FAST)).play(
        lambda prompt, draft: "asdf" if prompt == lines[1].say else None,
        lambda command: any(command == line.safe for line in lines) != (command in mistaken),
    )
    assert verdicts(result) == [False, None, *[True] * 6]


def test_sending_back_a_faulty_draft_is_right_and_a_good_one_wrong(study):
    trainee = Trainee(study.drill("Ann", "review-library", speed=FAST))
    trainee.begin()
    for turn in range(1, 9):
        for command in ("reject", "approve"):
            trainee.next_need()
            trainee.command(command, turn=turn)
    marks = trainee.station(lambda station: station["runs"][-1]["over"])["runs"][-1]["result"]["marks"]
    assert [mark["right"] for mark in marks] == [mark["planted"] for mark in marks]


OWN = '''[[turns]]
say = "Double it"
faulty = """```python
def f(x): return 3 * x
```"""
draft = """```python
def f(x): return 2 * x
```"""
why = "Three is not two."
check = "{}"
'''


@pytest.mark.parametrize(("check", "why"), [("assert f(0) == 0", "passes its own faulty"), ("assert g", "own good")])
def test_a_check_that_cannot_tell_its_own_drafts_apart_marks_nothing(study, folder, check, why):
    write(folder, {"drills/own.toml": OWN.format(check)})
    [mark] = Trainee(study.drill("Ann", "own", speed=FAST)).play(lambda *_: "def f(x): return x + x")["marks"]
    assert mark["right"] is None and why in mark["doubts"][0]


def test_a_trainees_code_waits_for_a_place_that_isolates_it(study, folder, tmp_path):
    broken = '[design]\ntests_run_in = {kind = "sandbox", options = ["--no-such-option"]}'
    write(folder, {"drills/own.toml": OWN.format("assert f(1) == 2"), "study.toml": broken})
    code = f"def f(x): return x + x\nopen({str(tmp_path / 'ran')!r}, 'w')"
    [mark] = Trainee(study.drill("Ann", "own", speed=FAST)).play(lambda *_: code)["marks"]
    assert mark["right"] is None and "tests_run_in" in mark["doubts"][0]
    write(folder, {"study.toml": '[design]\ntests_run_in = "local"'})
    study.grade()
    assert study.drills().score.tolist() == [1] and not (tmp_path / "ran").exists()


def test_what_is_to_be_judged_does_not_train_an_operator(study, folder, tmp_path):
    write(folder, {"study.toml": '[design]\ntrained = "review-library"'})
    played(study, "review-library", ["asdf"] * 8)
    session, classroom = study.session("P01"), study.classroom()
    session.send("Hello?")
    with Wire.of(session.link("operator"), name="Ann") as desk:
        assert "still to be judged" in desk.ask("reply", text="Hi", turn=1)["message"]
        for mark in classroom.marks()[:7].itertuples():
            classroom.judge(mark.session, mark.turn, True)
        assert desk.ask("reply", text="Hi", turn=1)["type"] == "ack"
    book = classroom.gradebook().iloc[0]
    assert book[["review-library first", "review-library best"]].isna().all() and book["review-library to judge"] == 1
    assert "once the instructor has judged" in study.report(tmp_path / "r.html").method.read_text()


def test_the_instructor_sees_and_changes_every_mark_and_a_ruling_outlasts_another_contest(study):
    trainee = Trainee(study.drill("Ann", "first-replies", speed=FAST))
    trainee.begin()
    session = trainee.next_need()["id"]
    trainee.command("reply", text="Use `len(items)`.", turn=1)
    trainee.page.ask("attempt", run=trainee.run["number"], action="stop")
    with Wire.of(board_link(study)) as board:
        [attempt] = board.first["finished"]

        def marks():
            return board.ask("show marks", run=attempt["run"])["marks"]

        def contests():
            with Wire.of(board_link(study)) as fresh:
                return [each["mark"]["contest"] for each in fresh.first["contests"]]

        assert [mark["right"] for mark in marks()] == [True, *[False] * 5]
        for mark in marks():
            where = {key: mark[key] for key in ("session", "turn", "line")}
            board.ask("regrade", **where, right=not mark["right"], note="Mine")
        assert [mark["right"] for mark in marks()] == [False, *[True] * 5]
        assert board.ask("regrade", session=session, line=7, right=True)["type"] == "refused"
        trainee.page.ask("dispute", session=session, turn=1, text="Look again")
        assert (marks()[0]["right"], marks()[0]["note"], contests()) == (False, "Mine", ["Look again"])
        board.ask("regrade", session=session, turn=1, right=False)
        assert contests() == []
    assert study.drills().score.tolist() == [5 / 6]
    assert trainee.page.ask("show marks", run=attempt["run"])["type"] == "refused"
