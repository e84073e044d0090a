"""A published questionnaire in another language: the study gives all of its wording, and Oz scores it."""

from collections.abc import Iterable

from oz_jupyter.core.errors import OzError, wrong
from oz_jupyter.core.written import parse
from oz_jupyter.features.language.words import Words
from oz_jupyter.features.procedure.forms.definition import Form, FormTable, Scale
from oz_jupyter.features.procedure.forms.standard import validated_forms

_PUBLISHED = {"sus": "SUS", "tlx": "NASA-TLX", "umux_lite": "UMUX-Lite"}


def written_form(name: str, written: FormTable, words: Words) -> Form:
    """Return a study's form as it is stored."""
    if words.is_english or name not in _PUBLISHED or written.url:
        return written.form(name, words)
    if "labels" not in written.model_fields_set and not all(item.labels for item in written.items.values()):
        raise OzError(
            f"The ends of {_PUBLISHED[name]}'s scale are part of its wording, which Oz does not translate. "
            'Add those of your translation as labels = ["...", "..."].'
        )
    adapted = written.model_fields_set & {"scales", "points"}
    return (_as_tlx(written) if name == "tlx" and not adapted else written).form(name, words)


def refuse_untranslated(forms: Iterable[Form], words: Words) -> None:
    """Refuse a built-in questionnaire for somebody who reads another language."""
    for form in () if words.is_english else forms:
        if form == validated_forms().get(form.name):
            raise wrong(
                "language",
                f"The built-in form {form.name} is in English, and Oz does not translate a validated questionnaire. "
                f"Add [forms.{form.name}] with the items and labels of a published translation into {words.name}, "
                "and Oz scores it. See `oz docs languages`.",
            )


def _as_tlx(written: FormTable) -> FormTable:
    names = [item.name for item in validated_forms()["tlx"].items]
    items = written.items
    if list(items) == [f"q{number}" for number in range(1, len(names) + 1)]:
        items = dict(zip(names, items.values(), strict=True))
    if items.keys() != set(names):
        raise wrong("items", f"NASA-TLX has six items: {', '.join(names)}. For your own version, give it scales.")
    # With the other items' ends, people would rate it the wrong way round, and the score would be wrong.
    if not items["performance"].labels:
        example = 'items.performance = {text = "...", labels = ["...", "..."]}'
        raise wrong("items", f"performance runs from perfect to failure, so give it its own labels: {example}.")
    usual = {key: value for key, value in (("type", "slider"), ("step", 5.0)) if key not in written.model_fields_set}
    return written.model_copy(update=usual | {"items": items, "scales": {"tlx": parse(Scale, {})}})
