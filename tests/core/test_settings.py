import pytest

from oz_jupyter import OzError
from oz_jupyter.core.settings.design import opening_settings
from oz_jupyter.features.registry import FEATURES
from tests.core.play import Play
from tests.designs import parse_design


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"levle": "auto"}, "Did you mean 'level'"),
        ({"level": "reveiw"}, "Did you mean 'review'"),
        ({"level": ["auto"]}, "Unknown level"),
        ({"backend": "Claude"}, "Did you mean 'claude'"),
        ({"backend": {"kind": "pie"}}, "Did you mean 'pi'"),
        ({"backend": {"model": "x"}}, "kind is missing.*such as"),
        ({"backend": {"kind": "pi", "modle": "x"}}, "Did you mean 'model'"),
        ({"backend": {"kind": "pi", "url": "localhost:8000"}}, "url must look like"),
        ({"backend": {"kind": "pi", "url": "http://[your-server]:8000/v1"}}, "url must look like"),
        ({"backend": {"kind": "pi", "url": "http://localhost\uff1a8000/v1"}}, "url must look like"),
        ({"backend": {"kind": "pi", "url": "http://localhost:PORT/v1"}}, "url must look like"),
        ({"backend": {"kind": "pi", "url": "http://:8000/v1"}}, "url must look like"),
        ({"backend": {"kind": "pi", "model": "rehearsal", "url": "http://127.0.0.1/v1"}}, "has no url"),
        ({"backend": {"kind": "pi", "runs_in": "sandbx"}}, "Did you mean 'sandbox'"),
        ({"backend": {"kind": "pi", "runs_in": {}}}, "Choose from: local, sandbox"),
        ({"backend": {"kind": "pi", "name": "x"}}, "Unknown key 'name'"),
        ({"voice": "warm"}, "^Unknown setting 'voice'. Choose from"),
        ({"temperature": 1}, "options = {temperature = 0.2}"),
        ({"max_tokens": 1}, "options = {max_tokens = 2000}"),
        ({"backend": {"kind": "openai", "top_p": 1}}, "options = {top_p = 0.9}"),
        ({"model": "x"}, "a key of the backend"),
        ({"system_prompt": "x"}, "go in persona"),
        ({"deadline_s": 0}, "deadline_s"),
        ({"token_budget": -1}, r"\(token_budget: The most tokens that the session may use.\)$"),
        ({"persona": 3}, "persona"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cure(written, message):
    with pytest.raises(OzError, match=message):
        opening_settings(FEATURES.design_type(), written)


@pytest.mark.parametrize("key", [{"key_env": "sk-hunter2"}, {"url": "https://me:hunter2@example.org/v1"}])
def test_a_key_pasted_into_the_settings_is_refused_and_not_repeated(key):
    with pytest.raises(OzError) as refusal:
        opening_settings(FEATURES.design_type(), {"backend": {"kind": "pi", **key}})
    assert "hunter2" not in str(refusal.value)


def test_an_endpoint_may_be_an_ipv6_address():
    play = Play(backend={"kind": "pi", "url": "http://[::1]:8000/v1"})
    assert list(play.session.control.backends) == ["pi ([::1]:8000)"]


def test_arguments_win_over_the_study_file():
    design = parse_design({"assistant": {"name": "Ada", "level": "review"}, "backends": {"coder": {"kind": "pi"}}})
    settings = opening_settings(design, {"backend": "coder", "name": "Helper"})
    assert (settings.name, settings.level, settings.backend.kind) == ("Helper", "review", "pi")


def test_the_default_level_is_fixed_at_the_start():
    assert Play(backend="pi").session.settings.level == "auto"
    play = Play()
    play.set(backend="pi")
    play.declare(backend="claude")
    assert play.session.settings.level == "manual"
