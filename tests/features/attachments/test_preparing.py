"""What is stored of each kind of file that people bring."""

import io
import random
import struct
import zlib

import pytest
from PIL import Image, PngImagePlugin

from oz_jupyter.core.errors import OzError
from oz_jupyter.core.names import plain_file_name
from oz_jupyter.features.attachments.service.preparing import prepare
from tests.features.attachments.files import PLACE, exif, opened, picture

XMP = f"<x:xmpmeta><exif:GPSLatitude>{PLACE}</exif:GPSLatitude></x:xmpmeta>".encode()


def colour_at(image, place):
    red, _, blue = image.convert("RGB").getpixel(place)
    return "red" if red > 200 > blue else "blue" if blue > 200 > red else None


@pytest.mark.parametrize("form", ["JPEG", "MPO", "PNG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize(("orientation", "size"), [(1, (40, 20)), (6, (20, 40))])
def test_a_photograph_loses_its_location_and_stays_upright(form, orientation, size):
    (text := PngImagePlugin.PngInfo()).add_text("Location", PLACE)
    more = {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]} if form == "MPO" else {}
    # A phone's moving photograph has a video after its end.
    given = picture(form, exif=exif(orientation), xmp=XMP, comment=PLACE, pnginfo=text, **more) + PLACE.encode()
    assert given.count(PLACE.encode()) > 1
    part, contents, _ = prepare("photo", "", given)
    assert (part.kind, part.width, part.height) == ("image", *size)
    for content in contents:
        image = opened(content)
        assert PLACE.encode() not in content and dict(image.getexif()) == {}
        assert (image.size, colour_at(image, (3, 3)), colour_at(image, (size[0] - 3, size[1] - 3))) == (
            size,
            "red",
            "blue",
        )


def test_a_plain_screenshot_is_stored_byte_for_byte():
    part, contents, _ = prepare("Screenshot.png", "image/png", given := picture())
    assert (set(contents), part.name, part.size, part.rendition.sha256) == (
        {given},
        "Screenshot.png",
        len(given),
        part.sha256,
    )


@pytest.mark.parametrize("form", ["GIF", "WEBP"])
def test_an_animation_still_moves_and_a_model_gets_its_first_frame(form):
    rest = {"append_images": [Image.new("RGB", (40, 20), "blue")], "duration": [70, 300]}
    _, (whole, rendition), _ = prepare("a", "", picture(form, save_all=True, comment=PLACE, exif=exif(), **rest))
    (image := opened(whole)).seek(1)
    assert (image.format, colour_at(image, (3, 3)), image.info["duration"]) == (form, "blue", 300)
    assert PLACE.encode() not in whole
    assert (opened(rendition).format, colour_at(opened(rendition), (3, 3))) == ("PNG", "red")


@pytest.mark.parametrize(
    ("form", "mode"), [("JPEG", "CMYK"), ("TIFF", "CMYK"), ("PNG", "P"), ("PNG", "RGBA"), ("BMP", "RGB"), ("GIF", "P")]
)
def test_a_large_image_has_a_rendition_that_every_vendor_takes(form, mode):
    part, (whole, rendition), _ = prepare("a.bmp", "", picture(form, (4000, 100), mode))
    small = opened(rendition)
    assert (opened(whole).size, small.size, colour_at(small, (3, 3))) == ((4000, 100), (2000, 50), "red")
    assert part.rendition.media_type == f"image/{small.format.lower()}" in ("image/png", "image/jpeg")
    assert part.name == f"a.{opened(whole).format.lower().replace('jpeg', 'jpg')}"


def test_sixteen_bits_of_grey_do_not_turn_white():
    Image.new("I;16", (3000, 2), 32768).save(written := io.BytesIO(), "PNG")
    assert opened(prepare("scan.png", "", written.getvalue()).contents[1]).getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [8000, 11_000, 100_000])
def test_a_small_file_that_claims_too_many_pixels_is_refused(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    with pytest.raises(OzError, match=r"big\.png has too many pixels"):
        prepare("big.png", "", picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("IMG_1.HEIC", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(100)),
        ("no ending", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(100)),
        ("cut.jpg", picture("JPEG", (400, 400))[:900]),
        ("page.png", b"<script>alert(1)</script>"),
    ],
    ids=["heic", "unnamed heic", "cut", "disguised"],
)
def test_an_image_that_cannot_be_cleaned_is_refused(name, content):
    with pytest.raises(OzError, match="Save it as JPEG or PNG"):
        prepare(name, "", content)


@pytest.mark.parametrize(
    ("name", "claimed", "content", "kind", "media_type"),
    [
        ("a.svg", "image/svg+xml", b"<svg onload='alert(1)'/>", "text", "image/svg+xml"),
        ("a.html", "audio/wav", b"<script>alert(1)</script>", "text", "text/html"),
        ("a.csv", "application/vnd.ms-excel", b"BMI,age\n21,30\n", "text", "text/csv"),
        ("a.ts", "video/mp2t", b"let a: number;", "text", "text/plain"),
        ("clip.webm", "audio/webm;codecs=opus", b"\x1aE\xdf\xa3" + bytes(100), "audio", "audio/webm"),
        ("clip.wav", "", b"RIFF\0\0\0\0WAVEfmt " + bytes(100), "audio", "audio/wav"),
        ("a", "", b"%PDF-1.7\n", "other", "application/pdf"),
        ("a.pdf", "application/pdf", bytes(100), "other", "application/octet-stream"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_kept_as_they_are(name, claimed, content, kind, media_type):
    part, contents, _ = prepare(name, claimed, content)
    assert (part.kind, part.media_type, contents[0]) == (kind, media_type, content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_model_gets_a_text_however_it_was_saved(encoding):
    text = "Ville;Année\r\nBesançon;été 2020, très chaud\r\n"
    assert prepare("a.csv", "", text.encode(encoding)).contents[1] == text.encode()


def test_one_stray_byte_does_not_garble_every_accent():
    text = "Größe, très chaud. " * 20
    assert prepare("a.log", "", text.encode() + b"\xff end").text == f"{text}\ufffd end"


def test_a_long_text_is_cut_for_a_model_and_stored_whole():
    part, (whole, start), _ = prepare("log.txt", "", given := b"A line of the log.\n" * 10_000)
    assert (whole, start, part.rendition.cut) == (given, given[:50_000], True)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ("../../study.toml", "study.toml"),
        ("C:\\Users\\ada\\my plot.png", "my plot.png"),
        ("..", "file"),
        ("photo\u202egnp.exe", "photo_gnp.exe"),
        ("line\nbreak\0.txt", "line_break_.txt"),
        ("e\u0301" * 300 + ".csv", "é" * 89 + "…" + "é" * 6 + ".csv"),
    ],
    ids=range(6),
)
def test_a_name_is_never_a_path(given, name):
    assert plain_file_name(given) == name == plain_file_name(name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["PNG", "JPEG", "GIF", "WEBP", "AVIF", "BMP", "TIFF"])
def test_a_damaged_image_is_refused_in_words_or_stored_whole(form):
    dice, whole = random.Random(form), picture(form, exif=exif(6))
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[dice.randrange(len(whole))] = dice.randrange(256)
        try:
            contents = prepare(
                "a.png", "", bytes(damaged[: dice.choice([None, None, dice.randrange(1, len(whole))])])
            ).contents
        except OzError:
            continue
        assert all(opened(content).convert("RGB").width and PLACE.encode() not in content for content in contents)
