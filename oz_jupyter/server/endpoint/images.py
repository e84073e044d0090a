"""Stores the images of a product's new message, so that the operator sees them as attachments."""

import base64
import hashlib
from contextlib import suppress

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import AttachmentPart
from oz_jupyter.engine.session_context import SessionContext
from oz_jupyter.features.attachments.limits import MOST_ATTACHMENTS
from oz_jupyter.features.attachments.service.session import SessionAttachments
from oz_jupyter.model_api.api import ApiRequest
from oz_jupyter.model_api.words import since_model_spoke, words_in


async def store_images(context: SessionContext, request: ApiRequest) -> tuple[AttachmentPart, ...]:
    """Return the images that could be stored. A bad one must not fail the request, which is the product's own."""
    new, stored = since_model_spoke(request), []
    images = [image for message in new for image in message.images][:MOST_ATTACHMENTS]
    if not images or (any(message.role == "tool" for message in new) and words_in(request, new) is None):
        return ()
    for image in images:
        with suppress(OzError, ValueError):
            content = base64.b64decode(image)
            upload = hashlib.sha256(content).hexdigest()  # A retry is the same upload.
            stored.append(
                await context.service(SessionAttachments).store("participant", upload, "image", "image/png", content)
            )
    return tuple(stored)
