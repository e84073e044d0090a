"""A file's way from a panel to the log and back, and out of the study."""

import base64
import json
import random
import subprocess
import sys

import pandas as pd
import pytest

import oz_jupyter as oz
from tests.features.attachments.files import PLACE, exif, fetch, opened, picture, piece, upload
from tests.features.endpoint.products import OpenRequest, body_of
from tests.log.files import searchable
from tests.panel_fixtures import CELLS
from tests.wire import Wire

NOISE = random.Random(0).randbytes(300_000)


def test_a_file_is_stored_once_as_bytes_and_a_withdrawal_leaves_none(study, session, saved, folder, oz_home):
    photo, data = saved("zebra.jpg", picture("JPEG", exif=exif(6))), saved("quagga.bin", NOISE)
    with Wire.of(session.link("operator")) as operator:
        session.send("", attachments=[photo, data])
        session.send("Again", attachments=data)
        operator.catch_up()
        assert max(map(len, operator.raw)) < 20_000
    files = study.attachments()
    assert files[["session", "turn", "by", "name", "type"]].values.tolist() == [
        ["P01", 1, "participant", "zebra.jpg", "image/jpeg"],
        ["P01", 1, "participant", "quagga.bin", "application/octet-stream"],
        ["P01", 2, "participant", "quagga.bin", "application/octet-stream"],
    ]
    image = study.attachment(files.iloc[0])
    assert (opened(image).size, files["size"].tolist()) == ((20, 40), [len(image), 300_000, 300_000])
    stored = searchable(folder)
    assert (stored.count(NOISE), PLACE.encode() in stored, base64.b64encode(NOISE[:300]) in stored) == (1, False, False)

    session.withdraw()
    left = searchable(folder) + searchable(oz_home)
    assert [sign for sign in (NOISE[:32], image, b"zebra", b"quagga", files.sha256[0].encode()) if sign in left] == []
    assert study.attachments(include="withdrawn").empty and list(folder.glob("log.sessions/*/files/*")) == []
    with pytest.raises(oz.OzError, match="no longer there"):
        study.attachment(files.iloc[0])


@pytest.mark.full
def test_a_withdrawal_during_an_upload_leaves_none(session, folder):
    with Wire.of(session.link()) as page:
        content = picture(size=(6000, 4000))
        last = {"type": "upload", "id": "last", "upload": "a", "name": "a.png", "size": len(content), "offset": 0}
        page.socket.send(json.dumps(last | {"base64": piece(content, length=144_000)}))
        page.catch_up()
        session.withdraw()
        page.until(lambda frame: frame.get("id") == "last")
    assert b"IDAT" not in searchable(folder)


def test_an_upload_resumes_counts_once_and_starts_again_after_a_restart(study, session, folder):
    file = {"upload": "one", "name": "a.bin", "size": len(NOISE)}
    with Wire.of(session.link()) as page:
        for _ in range(2):
            assert page.ask("upload", **file, offset=0, base64=piece(NOISE))["received"] == 100_000
    study.close()
    with oz.Study(folder) as study, Wire.of(study.session("P01").link()) as page:
        assert page.ask("upload", **file, offset=100_000, base64=piece(NOISE, 100_000))["received"] == 0
        part = upload(page, "a.bin", NOISE, upload="one")["attachment"]
        assert page.ask("upload", **file, offset=0, base64="")["attachment"] == part
        for _ in range(2):
            page.ask("send", id="the same", text="", attachments=[part])
        assert [study.attachment(row) for row in study.attachments().itertuples()] == [NOISE]
        assert (study.events().kind == "attachment.stored").sum() == 1


def test_a_participant_gets_only_what_they_sent_or_were_sent(study, session):
    other = study.session("P02", features=["attachments"])
    with Wire.of(session.link()) as page, Wire.of(session.link("operator")) as desk, Wire.of(other.link()) as stranger:
        mine, held = upload(page, "mine.txt", b"Mine")["attachment"], upload(desk, "held.txt", b"Held")["attachment"]
        assert [fetch(wire, mine["sha256"]) for wire in (page, desk, stranger)] == [b"Mine", b"Mine", None]
        for forged in (held, mine | {"kind": "image"}, mine | {"media_type": "text/html"}):
            assert "did not arrive" in page.ask("send", text="", attachments=[forged])["message"]
        page.ask("send", text="", attachments=[mine])
        session.set(undo_s=60)
        assert desk.ask("reply", text="Here", extras=[held])["type"] == "ack"
        assert fetch(page, held["sha256"]) is None and "held" not in "".join(page.raw).replace("held.txt did", "")
        desk.ask("undo", turn=1)
        session.set(undo_s=0)
        desk.ask("reply", text="Here", extras=[held | {"name": "../for you.txt"}])
        assert fetch(page, held["sha256"]) == b"Held"
    assert study.attachments()[["by", "name"]].values.tolist() == [
        ["participant", "mine.txt"],
        ["operator", "for you.txt"],
    ]


def test_limits_are_refused_in_words_and_store_nothing(study, session, saved, folder):
    small = saved("a.txt", b"a")
    for given, words in (
        ([saved("big.bin", bytes(20_000_001))], "big.bin is too large. The limit is 20 MB."),
        ([small, saved("empty.txt", b"")], "empty.txt is empty"),
        ([small] * 11, "at most 10 files"),
        ([small.with_name("missing.png")], "Cannot read"),
        ([b"bytes"], "paths of files"),
    ):
        with pytest.raises(oz.OzError, match=words):
            session.send("Look", attachments=given)
    with Wire.of(session.link()) as page:
        assert "20 MB" in upload(page, "big.bin", b"a", size=10**9)["message"]
        session.set(features=[])
        assert upload(page, "a.txt", b"a")["message"] == "Images and files cannot be sent in this chat."
    with pytest.raises(oz.OzError, match="features setting"):
        session.reply("Here", attachments=[small])
    assert study.turns().empty and list(folder.glob("log.sessions/*/files/*")) == []


def test_plots_go_only_as_far_as_context_and_to_a_backend_only_with_the_feature(study, start):
    def listing(text, attachments):
        return str([(file.name, file.cell) for file in attachments])

    session, page, desk = start(context="cell", backend=listing)
    plots = [
        upload(page, "plot", picture(size=(9, 9 + at)))["attachment"] | {"cell": cell["id"]}
        for at, cell in enumerate(CELLS)
    ]
    context = {"type": "context", "cells": CELLS, "active": "sort"}
    assert "cannot be sent" in page.ask("send", text="Mine", attachments=[plots[0] | {"cell": None}])["message"]
    page.ask("send", text="Why?", context=context, attachments=plots)
    assert session.turn(1).wait_reply(30) == "[]"
    session.set(features=["attachments"])
    page.ask("send", text="Why?", context=context, attachments=plots)
    assert session.turn(2).wait_reply(30) == "[('plot.png', 'sort')]"
    assert study.attachments().cell.tolist() == ["sort", "sort"]
    for wire in (page, desk):  # A socket with many unread frames takes ten seconds to close.
        wire.catch_up()


def test_a_shareable_export_has_no_name_or_hash_and_the_statement_tells_of_files(study, session, saved, tmp_path):
    session.send("Look", attachments=[saved("lovelace.png", picture())])
    shared = searchable(study.export(tmp_path / "shared", "all", shareable=True))
    assert b"lovelace" not in shared and study.attachments().sha256[0].encode() not in shared
    assert pd.read_csv(tmp_path / "shared" / "attachments.csv").type.tolist() == ["image/png"]
    assert "Location and camera data are removed" in study.statement()


@pytest.mark.parametrize("command", ["backup", "salvage"])
@pytest.mark.usually("backup")
def test_a_copy_of_a_running_study_has_its_files(session, saved, folder, tmp_path, command):
    session.send("Look", attachments=[saved("a.bin", NOISE)])
    subprocess.run([sys.executable, "-m", "oz_jupyter", command, folder, tmp_path / "copy"], check=True)
    with oz.Study(tmp_path / "copy") as copy:
        assert copy.attachment(copy.attachments()) == NOISE
        copy.session("P01").withdraw()
    assert NOISE[:32] not in searchable(tmp_path / "copy")


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_a_products_image_is_an_attachment_and_a_bad_one_fails_nothing(study, api):
    def block(content):
        url = f"data:image/png;base64,{(data := base64.b64encode(content).decode())}"
        return {
            "chat": {"type": "image_url", "image_url": {"url": url}},
            "responses": {"type": "input_image", "image_url": url},
            "messages": {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}},
        }[api]

    session = study.session("P01")
    said = [block(picture()), block(b"No image"), {"type": "text", "text": "What is this?"}]
    request = OpenRequest(session.endpoint(), body_of(said, api=api), api)
    assert session.wait_turn(30).prompt == "What is this?"
    assert study.attachment(study.attachments()) == picture()
    session.reply("A flag.")
    assert "A flag." in request.rest()
