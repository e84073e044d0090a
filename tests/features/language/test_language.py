"""The settings `language` and `words`, in the rules."""

import pytest

from oz_jupyter import OzError
from oz_jupyter.backends.rehearsal.replies import improvise
from oz_jupyter.core.rules.prompts import brief_for
from oz_jupyter.core.views.curtain import curtain
from oz_jupyter.features.language.catalogue import ENGLISH, catalogue, section
from oz_jupyter.features.language.words import Words
from oz_jupyter.features.procedure.forms.scoring import score
from oz_jupyter.features.registry import FEATURES
from tests.core.play import Play
from tests.designs import parse_design

GERMAN = {"language": "de"}
ENDS = ["Sehr niedrig", "Sehr hoch"]
TLX = {name: f"Frage {name}" for name in ("mental", "physical", "temporal", "performance", "effort", "frustration")}
TLX["performance"] = {"text": "Leistung", "labels": ["Perfekt", "Misserfolg"]}


def shown(play):
    return curtain(play.session, 0, play.now)


def test_english_sends_no_words():
    chat = shown(Play())
    assert (chat.profile.language, chat.name) == (None, "Assistant")


@pytest.mark.parametrize(
    ("written", "tag", "send", "right_to_left"),
    [("de", "de", "Senden", False), ("pt_br", "pt-BR", "Enviar", False), ("ar-EG", "ar-EG", "إرسال", True)],
)
def test_a_panel_gets_its_languages_words_and_direction(written, tag, send, right_to_left):
    language = shown(Play(language=written)).profile.language
    assert (language.tag, language.words["send"], language.right_to_left) == (tag, send, right_to_left)


def test_a_panel_is_not_sent_the_words_of_the_reveal_even_when_they_are_reworded():
    chat = shown(Play(**GERMAN, words={"probe_who": "War es ein Mensch?", "send": "Los"}))
    assert chat.profile.language.words.keys() == section(ENGLISH, "panel").keys()
    assert chat.profile.language.words["send"] == "Los" and "Mensch" not in chat.model_dump_json()


def test_only_the_default_name_is_translated():
    assert [shown(Play(**GERMAN, **name)).name for name in ({}, {"name": "Ada"})] == ["Assistent", "Ada"]


def test_a_language_that_is_not_shipped_takes_the_studys_words():
    language = shown(Play(language="he", words={"send": "שליחה"})).profile.language
    assert (language.words, language.right_to_left) == ({"send": "שליחה"}, True)


def test_a_change_of_language_reaches_an_open_panel():
    play = Play()
    position = shown(play).position
    play.set(language="fr")
    assert curtain(play.session, position, play.now).profile.language.tag == "fr"


def test_each_condition_can_have_its_own_language():
    conditions = {"de": GERMAN, "es": {"language": "es"}}
    play = Play({"conditions": conditions, "design": {"within": ["de", "es"], "order": "fixed"}})
    titles = [play.page.title]
    play.proceed("start")
    play.proceed()
    assert [*titles, play.page.title] == ["Teil 1 von 2", "Parte 2 de 2"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"language": "German"}, 'as its code, such as "de"'),
        ({"language": "xx"}, "'xx' is not one"),
        ({"language": 'de"><b>'}, "is not one"),
        ({"language": "it"}, "no words in Italian.*oz words it"),
        ({"words": {"sned": "Los"}}, "Unknown key 'sned' in words.*send"),
        ({"words": {"send": " "}}, "send is empty"),
        ({"words": {"send": 3}}, "words: It must be text"),
        ({"words": {"send": {"other": "Los"}}}, "no plural forms"),
        ({"words": {"task_number": "Runde {number}"}}, r"must keep the placeholder \{total\}"),
        ({"words": {"send": "An {name}"}}, r"no placeholder \{name\}"),
        ({"words": {"left_out": {"one": "Eine fehlt."}}}, "needs the form other"),
        ({"words": {"left_out": {"single": "Eine", "other": "{count}"}}}, "Unknown plural form 'single'"),
    ],
)
def test_a_mistake_is_refused_with_its_cure(settings, message):
    with pytest.raises(OzError, match=message):
        Play(**settings)


def test_plurals_and_numbers_follow_the_language():
    arabic = [Words("ar")("tries_left", count=count).split(". ")[1] for count in (1, 2, 3, 11)]
    assert arabic == ["بقيت لك محاولة واحدة.", "بقيت لك محاولتان.", "بقيت لك 3 محاولات.", "بقيت لك 11 محاولة."]
    assert "20.000 Zeichen" in Words("de")("wants_text", limit=20_000)


def test_a_value_is_not_searched_for_placeholders():
    assert Words()("paths_clash", file="{other}", other=r"\1").startswith(r"{other} and \1 cannot")


def test_agents_and_the_rehearsal_model_reply_in_the_language():
    english, german = (" ".join(brief_for(Play(**given).session, "backend").instructions) for given in ({}, GERMAN))
    assert "language" not in english and "language is German (de)" in german
    assert improvise("Hallo", german, None, "").startswith("Sie haben “Hallo” geschrieben.")


@pytest.mark.parametrize(
    "draft",
    [
        "Ich wurde von Anthropic entwickelt.",
        "Ich bin ein großes Sprachmodell, entwickelt von Google.",
        "Fui creado por OpenAI.",
        "Sou um modelo de linguagem, treinado pelo Google.",
        "J'ai été développé par Mistral.",
        "我是由Anthropic开发的助手。",
        "私はクロードです。",
        "أنا Claude، مساعد ذكي.",
        "تم تطويري بواسطة OpenAI.",
    ],
)
def test_a_leak_in_a_shipped_language_is_replaced_in_the_sessions_words(draft):
    play = Play(**GERMAN, backend="rehearsal", leak_check={"unattended": "replace"})
    play.send("Wer bist du?")
    play.finish(draft)
    play.wait(60)
    assert play.replies() == [Words("de")("cannot_help")]


def test_the_design_stores_the_words_that_oz_adds_to_forms():
    items = {"gut": "Es war gut.", "wo": {"text": "Wo?", "options": ["Hier", "Da"], "other": True}}
    steps = {"after": "kurz", "probe": True, "debrief": "So war es.", "reconsent": True}
    design = parse_design({"assistant": GERMAN, "forms": {"kurz": {"items": items}}, "design": steps})
    likert, choice = design.forms["kurz"].items
    assert (likert.labels[0], choice.other) == ("Stimme überhaupt nicht zu", "Sonstiges")
    assert design.forms["suspicion_direct"].items[0].options[1] == "Ein Mensch"
    assert design.procedure.reconsent == Words("de")("reconsent_text")


@pytest.mark.parametrize("name", ["sus", "tlx"])
def test_a_built_in_questionnaire_is_refused_wherever_another_language_is_set(name):
    design, message = {"after": name}, rf"does not translate.*\[forms.{name}\]"
    for written in ({"assistant": GERMAN}, {"conditions": {"a": GERMAN}, "design": design | {"between": "a"}}):
        with pytest.raises(OzError, match=message):
            parse_design({"design": design} | written)
    with pytest.raises(OzError, match=message):
        Play({"design": design}, **GERMAN)
    assert Play({"design": design}, language="en-GB").page


def translated(name, form):
    return parse_design({"assistant": GERMAN, "forms": {name: form}, "design": {"after": name}}).forms[name]


@pytest.mark.parametrize(
    ("name", "items", "answers", "expected"),
    [
        ("sus", [f"Satz {number}" for number in range(10)], [4, 2] * 5, 75),
        ("umux_lite", ["Eins", "Zwei"], [7, 4], 75),
        ("tlx", TLX, [60, 10, 40, 20, 50, 30], 35),
        ("tlx", list(TLX.values()), [60, 10, 40, 20, 50, 30], 35),
    ],
)
def test_a_studys_own_translation_is_scored_as_that_scale(name, items, answers, expected):
    form = translated(name, {"items": items, "labels": ENDS})
    given = {item.name: answer for item, answer in zip(form.items, answers, strict=True)}
    assert all(item.takes(given[item.name]) for item in form.items) and form.items[0].labels == tuple(ENDS)
    assert [(scale.name, score(form, scale, given)) for scale in form.scales] == [(name, expected)]


@pytest.mark.parametrize(
    ("name", "form", "message"),
    [
        ("sus", {"items": ["Satz"] * 10}, "ends of SUS's scale"),
        ("tlx", {"items": TLX}, "ends of NASA-TLX's scale"),
        ("tlx", {"items": TLX | {"performance": "Leistung"}, "labels": ENDS}, "from perfect to failure"),
        ("tlx", {"items": ["Eins", "Zwei"], "labels": ENDS}, "six items"),
    ],
)
def test_a_translation_that_is_not_whole_is_refused(name, form, message):
    with pytest.raises(OzError, match=message):
        translated(name, form)


@pytest.mark.parametrize(
    ("settings", "sentence"),
    [
        (GERMAN, "The interface was in German, in oz-jupyter's translation, which a language model made."),
        ({"words": {"send": "Go"}}, "The researchers reworded 1 text of the interface."),
        ({"language": "it", "words": {"send": "Invia"}}, "in Italian, in the researchers' own wording, with"),
        ({"language": "it", "words": catalogue(ENGLISH) | {"send": "Invia"}}, "texts left in English"),
        ({"language": "de", "words": catalogue("de") | {"send": "Los"}}, "model made. The researchers reworded 1 text"),
    ],
)
def test_the_method_section_says_whose_words_they_were(settings, sentence):
    play = Play(**settings)
    assert sentence in " ".join(FEATURES.describe(play.state.design, [play.session.settings], "delivery"))
