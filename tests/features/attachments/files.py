"""Files as phones and screenshot tools write them, and the ways to carry them over a socket."""

import base64
import hashlib
import io
import json
import re

from PIL import Image

PLACE = "Zanzibar"


def exif(orientation=1):
    data = Image.Exif()
    data[0x0112], data[0x010F] = orientation, f"{PLACE} phone"
    data.get_ifd(0x8825).update({1: "S", 2: (6.0, 9.0, 54.0), 0x1B: PLACE.encode()})
    return data


def picture(form="PNG", size=(40, 20), mode="RGB", **options):
    """Red on the left, and blue on the right."""
    image = Image.new("RGB", size, "red")
    image.paste("blue", (size[0] // 2, 0, *size))
    image.convert(mode).save(written := io.BytesIO(), form, **options)
    return written.getvalue()


def opened(content):
    return Image.open(io.BytesIO(content))


def images_in(request):
    """The images in a request to a model, in any vendor's form."""
    return [
        base64.b64decode(data) for data in re.findall(r'(?:;base64,|"data": ")([\w+/=]{40,})', json.dumps(request.body))
    ]


def upload(wire, name, content, **fields):
    """Returns the last answer."""
    file, at = {"upload": hashlib.sha256(content).hexdigest(), "name": name, "size": len(content)} | fields, 0
    while "received" in (answer := wire.ask("upload", **file, offset=at, base64=piece(content, at))):
        at = answer["received"]
    return answer


def piece(content, at=0, length=100_000):
    return base64.b64encode(content[at : at + length]).decode()


def fetch(wire, sha256):
    """Returns the first piece, or None if that is refused."""
    answer = wire.ask("read attachment", sha256=sha256)
    return base64.b64decode(answer["base64"]) if answer["type"] == "ack" else None
