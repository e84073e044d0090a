"""A class's requests."""

from typing import get_args

from oz_jupyter.core.record import Record
from oz_jupyter.features.training.messages import ClassMessage
from oz_jupyter.server.handlers.base import Handler


class ClassroomHandler(Handler):
    """Passes them to the study's classroom, which knows what each seat may ask for."""

    requests = get_args(ClassMessage)

    def allows(self, request: Record) -> bool:
        return True

    async def handle(self, request: ClassMessage) -> list[Record]:
        return [await self.connection.study.classroom.carry_out(self.connection.seat, request)]
