"""The `oz` command of a terminal agent, from its words to the draft, over a real socket."""

import asyncio
import io
import os
import tempfile
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oz_jupyter.backends.harness.draft_builder import DraftBuilder
from oz_jupyter.backends.harness.terminal import script
from oz_jupyter.backends.harness.terminal.commands import CommandHandler
from oz_jupyter.core.prompt import Prompt
from tests.fuzz.inputs import fuzz, texts

WORDS = ["reply", "fail", "tool", "message", "ready", "--to", "--more", "--json", "--", "0", "7", "٧", "9" * 5000, "{}"]
written = texts("\n", "\r\n", " ", "--to", "é", '"').map(str.encode) | st.binary(max_size=4)


@pytest.fixture
def oz(monkeypatch, capsysbinary):
    async def run(address, words):
        commands = CommandHandler(SimpleNamespace(tools=(), notify=lambda notice: None), str)
        commands.builder = DraftBuilder(Prompt("Hi"), lambda progress: None)
        commands.builder.accepted = True

        async def serve(reader, writer):
            try:
                await commands.serve(reader, writer)
            finally:
                writer.close()

        async with await asyncio.start_unix_server(serve, address):
            return await asyncio.to_thread(script.main, address, *words), commands.builder

    def oz(words, piped=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
        return *asyncio.run(run(f"{short}/oz", words)), capsysbinary.readouterr()

    with tempfile.TemporaryDirectory() as short:  # A socket's path has little room.
        yield oz


@fuzz(40)
@given(written, st.booleans())
def test_a_reply_arrives_as_it_was_written_in_a_word_or_piped(oz, reply, piped):
    code, builder, _ = oz(["reply"], reply + b"\n") if piped else oz(["reply", "--", os.fsdecode(reply)])
    assert (code, builder.text, builder.ended.is_set()) == (0, reply.decode(errors="replace"), True)


@fuzz(60)
@given(st.lists(st.sampled_from(WORDS) | written.map(os.fsdecode), max_size=4))
def test_any_words_are_carried_out_or_refused_with_a_reason_and_nothing_sent(oz, words):
    code, builder, said = oz(words)
    assert (code, said.err.startswith(b"oz: ")) in ((0, False), (1, True))
    if code:
        assert (builder.text, builder.running, said.out) == ("", True, b"")
