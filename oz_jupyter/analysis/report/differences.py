"""How a design's conditions differ from each other, setting by setting."""

import json
from collections.abc import Mapping, Sequence

from oz_jupyter.core.settings.settings import Settings
from oz_jupyter.features.leak_check.settings import LeakSettings
from oz_jupyter.features.procedure.design.study import StudyDesign, settings_by_arm
from oz_jupyter.features.registry import FEATURES


def differences(design: StudyDesign, used: Mapping[str, Sequence[Settings]]) -> dict[str, dict[str, str]]:
    """Return each setting that is not the same in all conditions, with its value in each, as text.

    `used` has the settings that each condition's turns ran under.
    """
    arms, found = settings_by_arm(design, {}), {}
    for arm, ran in used.items():
        # A design does not say what the default was, and the first release's was no leak check.
        if arm in arms and ran and not any(LeakSettings.of(settings).leak_check for settings in ran):
            arms[arm] = arms[arm].model_copy(update={"leak_check": None})
    for key in design.settings_type.model_fields:
        values = {arm: _described(settings, key) for arm, settings in arms.items()}
        if len(set(values.values())) > 1:
            found[key] = values
    return found


def _described(settings: Settings, key: str) -> str:
    value = settings.model_dump(mode="json", include={key}, exclude_defaults=True).get(key, _default(key))
    if value in (None, [], ""):
        return "none"
    return "the defaults" if value == {} else _in_words(value)


def _in_words(value: object) -> str:
    if isinstance(value, list):
        return " and ".join(map(_in_words, value))
    if not isinstance(value, dict):
        return f'"{value}"' if isinstance(value, str) else json.dumps(value)
    named = value.get("kind", "")
    rest = ", ".join(
        f"{key} = {_in_words(own)}" for key, own in value.items() if key != "kind" and (key, own) != ("name", named)
    )
    return f"{named} ({rest})".lstrip() if rest else str(named)


def _default(key: str) -> object:
    value = FEATURES.settings_type().model_dump(mode="json")[key]
    return value.get("name", {}) if isinstance(value, dict) else value
