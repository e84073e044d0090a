"""Puts the study's language into the files that a browser has before any socket is open."""

import json
import re
from html import escape

from oz_jupyter.features.language.words import Words

_LANDING = (
    '<!doctype html><html {}><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    "<title>{}</title><h1>{}</h1><p>{}</p></html>"
)


def landing(words: Words) -> str:
    """Return the page at the root of the study's address."""
    texts = words("connected_title"), words("connected"), words("connected_text")
    return _LANDING.format(_attributes(words), *map(escape, texts))


def worded_page(html: str, title: str, words: Words) -> str:
    """Return a participant's page with its title, and with the words that it needs until the server answers."""
    language = words.for_panel()
    data = f'<meta name="language" content="{escape(language.model_dump_json())}">' if language else ""
    html = html.replace('<html lang="en">', f"<html {_attributes(words)}>")
    html = re.sub(
        "<noscript>.*</noscript>", lambda _: f"<noscript>{escape(words('needs_javascript'))}</noscript>", html
    )
    return re.sub("<title>.*</title>", lambda _: f"<title>{escape(title)}</title>{data}", html)


def worded_script(script: str, words: Words) -> str:
    """Return embed.js with the words for when its frame does not load."""
    given = {"tag": words.tag, "title": words("assistant"), "failed": words("embed_failed")}
    return f"((DOCK_WORDS)=>{{{script}}})({json.dumps(given)});\n"


def _attributes(words: Words) -> str:
    return f'lang="{words.tag}" dir="{"rtl" if words.right_to_left else "ltr"}"'
