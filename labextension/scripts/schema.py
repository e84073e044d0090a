"""Prints the JSON Schema of the socket's messages, and their limits, for types.js."""

import json

from pydantic import TypeAdapter

from oz_jupyter.core.commands import MAX_TEXT
from oz_jupyter.core.speech import LONGEST_CLIP_S
from oz_jupyter.features.attachments import limits as attachments
from oz_jupyter.features.project.limits import LARGEST_FILE
from oz_jupyter.features.think_aloud.messages import LARGEST_RECORDED_PIECE
from oz_jupyter.server.protocol import MAX_FRAME, ClientMessage, ServerMessage

OF_ATTACHMENTS = ("LARGEST_ATTACHMENT", "LARGEST_PIECE", "MOST_ATTACHMENTS", "MOST_OUTPUTS")
roots, schema = TypeAdapter.json_schemas(
    [
        ("ClientMessage", "validation", TypeAdapter(ClientMessage)),
        ("ServerMessage", "serialization", TypeAdapter(ServerMessage)),
    ]
)
definitions = schema["$defs"] | {name: root for (name, _), root in roots.items()}
limits = {"MAX_TEXT": MAX_TEXT, "MAX_FRAME": MAX_FRAME, "LARGEST_FILE": LARGEST_FILE}
limits |= {name: getattr(attachments, name) for name in OF_ATTACHMENTS}
limits |= {"LONGEST_CLIP_S": LONGEST_CLIP_S, "LARGEST_RECORDED_PIECE": LARGEST_RECORDED_PIECE}
print(json.dumps({"definitions": definitions, "limits": limits}))
