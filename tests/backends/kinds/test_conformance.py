"""Every kind against the exported suite. test_llama.py has the real llama-server, whose model takes no script."""

import json
import sys
from pathlib import Path

import openai
import pytest

from oz_jupyter.conformance import Conformance
from tests.backends.kinds.agents import kill, processes


class ByUrl(Conformance):
    def settings(self, url, folder):
        return {"backend": {"kind": self.kind, "url": url}}


class TestOpenAI(ByUrl):
    kind = "openai"


class TestAnthropic(ByUrl):
    kind = "anthropic"


class TestLocal(ByUrl):
    kind = "local"


@pytest.mark.usefixtures("harnesses")
class Harness(ByUrl):
    abilities = Conformance.abilities | {"shell", "process"}

    def crash(self, folder):
        kill(processes(folder, "agent"))


class TestPi(Harness):
    kind = "pi"


class TestClaude(Harness):
    kind = "claude"


class TestCodex(Harness):
    kind = "codex"


class TestTerminal(Harness):
    abilities = Harness.abilities - {"shell", "usage"}

    def settings(self, url, folder):
        command = [sys.executable, str(Path(__file__).parent.parent / "terminal_agent.py")]
        backend = {"kind": "terminal", "command": command, "url": url}
        return {"backend": backend, "permissions": {"allow_everything_on_this_computer": True}}


class TestRehearsal(Conformance):
    abilities = frozenset({"tools"})

    def settings(self, url, folder):
        return {"backend": "rehearsal"}


class TestScript(TestRehearsal):
    def settings(self, url, folder):
        rules = [r"""pattern = 'say (?P<words>.*)\]\]' """ + '\nreply = "{words}"']
        for tool in ("price", "order"):
            pattern = f"""pattern = '{tool} .*: "(?P<item>[a-z]+)"'"""
            rules.append(f'{pattern}\ntool = "{tool}"\ninput.item = "{{item}}"\nreply = "{{result}}"')
        (folder / "rules.toml").write_text("".join(f"[[rules]]\n{rule}\n" for rule in rules))
        return {"backend": {"kind": "script", "file": "rules.toml"}}


class TestFunction(Conformance):
    abilities = Conformance.abilities - {"usage"}

    def settings(self, url, folder):
        client = openai.OpenAI(base_url=url, api_key="dummy", max_retries=0)

        def reply(text, history, persona, tools):
            words = text if not text.startswith("Background") else f"Participant: {text}"
            messages = [{"role": "system", "content": persona}, *history, {"role": "assistant", "content": ""}]
            messages.append({"role": "user", "content": words})
            with client.chat.completions.create(model="any", messages=messages, stream=True) as stream:
                for chunk in stream:
                    yield chunk.choices[0].delta.content or ""
                    for call in chunk.choices[0].delta.tool_calls or []:
                        yield tools[call.function.name](**json.loads(call.function.arguments))

        return {"backend": reply}
