"""Builds HTML from people's words, which runs nothing and fetches nothing."""

import html
import json
from collections.abc import Iterable, Sequence

from markdown_it import MarkdownIt

from oz_jupyter.core.parts import (
    AttachmentPart,
    CardPart,
    ChangePart,
    ChoicesPart,
    DataPart,
    EditPart,
    ErrorsPart,
    ImagePart,
    PageStatePart,
    Parts,
    PlanPart,
    PlanStep,
    SpeechPart,
    TextPart,
)
from oz_jupyter.core.views.work import Card

_LINE = "1px solid var(--jp-border-color2, #ddd)"
_STYLE = f"""
.oz-view {{ font: 13px/1.45 var(--jp-ui-font-family, system-ui, sans-serif); overflow-wrap: anywhere;
  color: var(--jp-content-font-color1, inherit) }}
.oz-view small, .oz-view th {{ color: var(--jp-content-font-color2, #555); font-size: 12px; font-weight: normal }}
.oz-view :is(p, pre, ol, ul, h1, h2, h3, h4) {{ margin: 3px 0 !important; font-size: 13px !important }}
.oz-view :is(pre, .oz-words) {{ white-space: pre-wrap; line-height: 1.45 }}
.oz-view :is(th, td) {{ padding: 2px 14px 2px 0; text-align: start !important; vertical-align: top !important }}
.oz-view img {{ max-width: 100% }}
.oz-view .oz-card {{ margin: 6px 0; padding: 4px 9px; border: {_LINE}; border-radius: 8px }}
.oz-view .oz-asked {{ margin-inline-start: 15%; background: color-mix(in srgb, currentColor 7%, transparent) }}
.oz-view .oz-unseen {{ border: 1px dashed #8b5cf6 }}
.oz-view .oz-latest {{ box-shadow: -3px 0 var(--jp-brand-color1, #2563d9) }}
.oz-view .oz-panes {{ display: grid; gap: 8px; grid-template-columns: repeat(auto-fit, minmax(min(240px, 100%), 1fr)) }}
.oz-view .oz-pane {{ display: flex; flex-direction: column-reverse; height: 420px; padding: 0 8px; overflow: auto;
  border: {_LINE}; border-radius: 8px }}
.oz-view .oz-pane > div {{ margin-bottom: auto }}
"""


def view(body: str) -> str:
    """Return HTML in a styled container, whose classes keep MathJax away from dollar signs."""
    return f'<div class="oz-view tex2jax_ignore mathjax_ignore"><style>{_STYLE}</style>{body}</div>'


def words(text: object) -> str:
    """Return plain text as HTML."""
    return f'<span class="oz-words" dir="auto">{html.escape(str(text))}</span>'


def code(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"


def prose(markdown: str) -> str:
    """Return Markdown as escaped HTML, which the widget draws with the renderer of the participant's panel."""
    return f'<div class="oz-markdown">{html.escape(markdown)}</div>'


def rendered(markdown: str) -> str:
    """Return Oz's own Markdown as HTML, for a page that runs no script. Names in it cannot become links or tags."""
    return str(MarkdownIt("js-default").disable(["link", "image", "autolink"]).render(markdown))


def said(parts: Parts, *, typed: bool) -> str:
    """Return the HTML of a message as it was `typed`, or of a reply as it was rendered."""
    pieces = []
    for part in parts:
        match part:
            case TextPart():
                pieces.append(words(part.text) if typed else prose(part.text))
            case DataPart():
                pieces.append(code(json.dumps(part.data, ensure_ascii=False)))
            case ErrorsPart():
                pieces.append("<small>Errors from the preview</small>" + code("\n".join(part.errors)))
            case PageStatePart():
                state = code(json.dumps(part.state, ensure_ascii=False))
                pieces.append(f"<details><summary><small>The page's state</small></summary>{state}</details>")
            case EditPart():
                pieces.append(f"<small>{'A new cell' if part.old is None else 'An edit'}</small>{code(part.new)}")
            case ChangePart():
                pieces.append(f"<small>Changes {words(', '.join(file.path for file in part.files))}</small>")
            case ChoicesPart():
                pieces.append(f"<small>Buttons: {words(' | '.join(part.options))}</small>")
            case SpeechPart():
                pieces.append(f"<small>Spoken, in {part.seconds:.1f} s</small>")
            case ImagePart():
                pieces.append(f'<img src="{html.escape(part.src)}" alt="{html.escape(part.alt)}">')
            case AttachmentPart():  # The replay's widget fetches the file, so a notebook does not save it.
                file = html.escape(part.model_dump_json())
                pieces.append(f'<div class="oz-file" data-file="{file}"><small>File: {words(part.name)}</small></div>')
            case PlanPart() | CardPart():
                pieces.append(work(part.steps, ()) if isinstance(part, PlanPart) else work((), [part]))
    return "".join(pieces)


def work(plan: Sequence[PlanStep], cards: Iterable[Card | CardPart]) -> str:
    """Return the HTML of a plan and of action cards."""
    pieces = [f"<div>{'☑' if step.done else '☐'} {words(step.text)}</div>" for step in plan]
    for action in cards:
        permission = action.permission if isinstance(action, Card) else None
        facts = [action.kind, permission, None if permission == "asked" or action.status == "ok" else action.status]
        output = code(action.output) if action.output else ""
        pieces.append(card(f"<small>{' · '.join(filter(None, facts))}</small> {words(action.subject)}{output}"))
    return "".join(pieces)


def card(body: str, *kinds: str) -> str:
    """Return HTML in a bordered box, with a class `oz-KIND` for each kind."""
    return f'<div class="{" ".join(f"oz-{kind}" for kind in ("card", *kinds))}">{body}</div>'


def table(rows: Iterable[tuple[str, str | None]]) -> str:
    """Return a table of names and values. The values are HTML, and an empty one is left out."""
    cells = "".join(
        f'<tr><th scope="row">{html.escape(name)}</th><td>{value}</td></tr>' for name, value in rows if value
    )
    return f"<table>{cells}</table>"
