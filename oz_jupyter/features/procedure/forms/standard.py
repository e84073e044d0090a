"""The forms that are built in. The wording of SUS and NASA-TLX is their authors', and not under this licence."""

from functools import cache

from oz_jupyter.features.language.words import Words
from oz_jupyter.features.procedure.forms.definition import Form, Scale
from oz_jupyter.features.procedure.forms.questions import Question

PROBE = ("suspicion_open", "suspicion_direct")
"""Two steps, so that the direct question cannot colour the open one."""

_SUS = (
    "I think that I would like to use this system frequently.",
    "I found the system unnecessarily complex.",
    "I thought the system was easy to use.",
    "I think that I would need the support of a technical person to be able to use this system.",
    "I found the various functions in this system were well integrated.",
    "I thought there was too much inconsistency in this system.",
    "I would imagine that most people would learn to use this system very quickly.",
    "I found the system very cumbersome to use.",
    "I felt very confident using the system.",
    "I needed to learn a lot of things before I could get going with this system.",
)
_TLX = {
    "mental": "How mentally demanding was the task?",
    "physical": "How physically demanding was the task?",
    "temporal": "How hurried or rushed was the pace of the task?",
    "performance": "How successful were you in accomplishing what you were asked to do?",
    "effort": "How hard did you have to work to accomplish your level of performance?",
    "frustration": "How insecure, discouraged, irritated, stressed, and annoyed were you?",
}


def standard_forms(words: Words) -> dict[str, Form]:
    """Return the built-in forms, by name. Only Oz's own questions are in `words`."""
    return validated_forms() | {form.name: form for form in _probe(words)}


@cache
def validated_forms() -> dict[str, Form]:
    """Return the published questionnaires, by name. They are in English, and Oz never translates them."""
    return {form.name: form for form in (_sus(), _tlx())}


def _sus() -> Form:
    ends = ("Strongly disagree", "Strongly agree")
    items = tuple(Question(name=f"q{number}", text=text, labels=ends) for number, text in enumerate(_SUS, 1))
    return Form(
        name="sus",
        title="Using the system",
        credit="System Usability Scale (Brooke 1996). © Digital Equipment Corporation, 1986.",
        items=items,
        scales=(Scale(name="sus", items=tuple(item.name for item in items), by="sus"),),
    )


def _tlx() -> Form:
    # Performance runs from good to poor, so that it is not reversed.
    ends = {"performance": ("Perfect", "Failure")}
    items = tuple(
        Question(name=name, type="slider", text=text, step=5, labels=ends.get(name, ("Very low", "Very high")))
        for name, text in _TLX.items()
    )
    return Form(
        name="tlx",
        title="How the task felt",
        credit="NASA Task Load Index (Hart and Staveland 1988).",
        items=items,
        scales=(Scale(name="tlx", items=tuple(_TLX)),),
    )


def _probe(words: Words) -> tuple[Form, Form]:
    options = (words("probe_program"), words("probe_person"), words("probe_both"), words("probe_unsure"))
    title, how = words("probe_title"), Question(name="how", type="text", text=words("probe_how"))
    direct = (
        Question(name="who", type="choice", text=words("probe_who"), options=options),
        Question(name="when", type="text", text=words("probe_when")),
    )
    return Form(name=PROBE[0], title=title, items=(how,)), Form(name=PROBE[1], title=title, items=direct)
