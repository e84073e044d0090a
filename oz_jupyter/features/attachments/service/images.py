"""Checks an image, takes its location and other metadata out, and makes its rendition. Each call blocks."""

import io
from typing import Any, NamedTuple

from PIL import Image, ImageOps, ImageSequence, JpegImagePlugin, UnidentifiedImageError

from oz_jupyter.core.errors import OzError
from oz_jupyter.features.attachments.limits import MOST_PIXELS
from oz_jupyter.features.language.words import phrase

# Pillow reads many more, some through other programs.
_READ = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF")
_WRITTEN_AS = {"JPEG": "JPEG", "MPO": "JPEG", "GIF": "GIF", "WEBP": "WEBP", "AVIF": "JPEG"}
_PIXEL_CHUNKS = b"IHDR PLTE tRNS IDAT IEND gAMA cHRM sRGB iCCP cICP sBIT pHYs acTL fcTL fdAT".split()
_ORIENTATION = 0x0112
# Vendors refuse more, in a long conversation, or shrink it themselves.
_LONGEST_SIDE, _LARGEST_RENDITION = 2000, 1_500_000


class Encoded(NamedTuple):
    """Some bytes, with their media type."""

    content: bytes
    media_type: str


class CleanImage(NamedTuple):
    """An image that is upright and has no metadata."""

    whole: Encoded
    rendition: Encoded
    width: int
    height: int


def clean_image(name: str, content: bytes) -> CleanImage | None:
    """Return a file as a clean image, or None if it is in none of the formats. Raises `OzError` for a bad one."""
    try:
        image = Image.open(io.BytesIO(content), formats=_READ)
    except Image.DecompressionBombError:
        raise _too_many_pixels(name) from None
    except (UnidentifiedImageError, OSError, ValueError):  # A text can begin as a bitmap does.
        return None
    try:
        return _cleaned(name, image, content)
    except OzError:
        raise
    except Exception:  # Pillow's decoders raise many kinds of error for a damaged file.
        raise unreadable_image(name) from None


def unreadable_image(name: str) -> OzError:
    """Return the error for an image whose location data cannot be taken out."""
    return OzError(phrase("image_unreadable", file=name))


def _cleaned(name: str, image: Image.Image, content: bytes) -> CleanImage:
    # A phone's JPEG has more frames, for depth or brightness.
    frames = 1 if image.format == "MPO" else getattr(image, "n_frames", 1)
    if image.width * image.height * frames > MOST_PIXELS:
        raise _too_many_pixels(name)
    if frames > 1 and image.format in ("TIFF", "AVIF"):
        raise unreadable_image(name)
    upright = _bare(ImageOps.exif_transpose(image))
    written_as = _WRITTEN_AS.get(image.format or "", "PNG")
    if image.format == "PNG" and image.getexif().get(_ORIENTATION, 1) == 1:
        whole = Encoded(_pixel_chunks(content), "image/png")
    elif frames > 1:
        pictures = [
            (_bare(one.convert("RGBA")), one.info.get("duration", 100)) for one in ImageSequence.Iterator(image)
        ]
        (first, *rest), durations = zip(*pictures, strict=True)
        options = {"disposal": 2} if written_as == "GIF" else {}
        whole = _saved(first, written_as, save_all=True, append_images=rest, duration=durations, loop=0, **options)
    elif isinstance(image, JpegImagePlugin.JpegImageFile):  # With its own tables, it loses next to nothing.
        whole = _saved(upright, "JPEG", qtables=image.quantization, subsampling=JpegImagePlugin.get_sampling(image))
    else:
        plain = upright if written_as == "GIF" else _in_colour(upright)
        whole = _saved(plain, "PNG" if written_as == "JPEG" and plain.mode == "RGBA" else written_as, quality=92)
    small = max(upright.size) <= _LONGEST_SIDE and len(whole.content) <= _LARGEST_RENDITION
    usual = frames == 1 and whole.media_type in ("image/png", "image/jpeg") and upright.mode != "CMYK"
    return CleanImage(whole, whole if small and usual else _rendition(upright, written_as), *upright.size)


def _bare(image: Image.Image) -> Image.Image:
    """Pillow writes some of `info` back, such as a comment."""
    image.info = {key: image.info[key] for key in ("icc_profile", "transparency") if key in image.info}
    return image


def _pixel_chunks(png: bytes) -> bytes:
    """Return a PNG with only the chunks that draw it. Pillow would take seconds to compress a screenshot again."""
    kept, at, kind = [png[:8]], 8, b""
    while at < len(png) and kind != b"IEND":
        end, kind = at + 12 + int.from_bytes(png[at : at + 4]), png[at + 4 : at + 8]
        kept += [png[at:end]] if kind in _PIXEL_CHUNKS else []
        at = end
    return b"".join(kept)


def _in_colour(image: Image.Image) -> Image.Image:
    """Return a copy in RGB or RGBA. Converting alone would turn nearly all of a 16-bit image white."""
    if image.mode.startswith("I;16"):
        image = image.convert("I").point(lambda value: value * (1 / 256))
    converted = image.convert("RGBA" if image.has_transparency_data else "RGB")
    if image.mode not in ("RGB", "RGBA", "P"):
        converted.info.clear()  # The profile is for the other mode.
    return converted


def _rendition(image: Image.Image, written_as: str) -> Encoded:
    small = _in_colour(image)
    small.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    if written_as != "JPEG" and len((sharp := _saved(small, "PNG")).content) <= _LARGEST_RENDITION:
        return sharp
    on_white = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small.convert("RGBA")).convert("RGB")
    return _saved(on_white, "JPEG", quality=85, icc_profile=small.info.get("icc_profile"))


def _saved(image: Image.Image, form: str, **options: Any) -> Encoded:
    image.save(written := io.BytesIO(), form, **{"icc_profile": image.info.get("icc_profile")} | options)
    return Encoded(written.getvalue(), f"image/{form.lower()}")


def _too_many_pixels(name: str) -> OzError:
    return OzError(phrase("too_many_pixels", file=name, limit=MOST_PIXELS // 10**6))
