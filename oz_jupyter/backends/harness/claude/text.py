"""Rebuilds the model's exact text from hooks. `Stop` has only a trimmed last message, and may come first."""

from dataclasses import dataclass, field

from oz_jupyter.backends.harness.claude.hooks import Hook
from oz_jupyter.backends.harness.draft_builder import DraftBuilder


@dataclass
class _DisplayedMessage:
    waiting: dict[int, Hook] = field(default_factory=dict)
    next_index: int = 0
    done: bool = False


class DisplayedText:
    """Hands `MessageDisplay` pieces to a draft, in order."""

    def __init__(self, builder: DraftBuilder) -> None:
        self._builder = builder
        self._messages: dict[str, _DisplayedMessage] = {}
        self._before_last_tool = 0

    def add(self, piece: Hook) -> None:
        self._messages.setdefault(piece.message_id, _DisplayedMessage()).waiting[piece.index] = piece
        for message in self._messages.values():
            self._drain(message)
            if not message.done:
                break

    def tools_ended(self) -> None:
        self._before_last_tool = len(self._messages)

    def has_reached(self, last_message: str) -> bool:
        if not all(message.done for message in self._messages.values()):
            return False
        return not last_message or (self._spoke_since_tools() and last_message in self._builder.message)

    def finish(self, last_message: str) -> None:
        """Make do with what came. A message that the model broke off and began again never gets its final piece."""
        for message in self._messages.values():
            self._drain(message)
        so_far = self._builder.message.lstrip() if self._spoke_since_tools() else ""
        # A whole message that still differs had some markup of Claude Code's own taken out for display.
        if last_message in so_far or (so_far and list(self._messages.values())[-1].done):
            return
        if so_far and last_message.startswith(so_far):
            self._builder.add(last_message[len(so_far) :])
        else:
            self._builder.begin_message()
            self._builder.add(last_message)

    def _spoke_since_tools(self) -> bool:
        return len(self._messages) > self._before_last_tool

    def _drain(self, message: _DisplayedMessage) -> None:
        while piece := message.waiting.pop(message.next_index, None):
            if piece.index == 0:
                self._builder.begin_message()
            self._builder.add(piece.delta)
            message.next_index += 1
            message.done = piece.final
