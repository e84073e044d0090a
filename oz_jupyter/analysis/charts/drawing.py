"""What all charts share: Okabe and Ito's colours, a frame, and display as SVG."""

import base64
import html
import json
from typing import Any

import altair as alt
import pandas as pd

COLOURS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#999999"]
WIDTH = 560


class Chart(alt.VConcatChart):
    """An Altair chart that is shown as SVG, since Altair's own display fetches its code from the web."""

    def svg(self) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(self.to_dict(validate=False), allowed_base_urls=[])

    def image(self) -> str:
        """Return the chart as an HTML `img` element."""
        data = base64.b64encode(self.svg().encode()).decode()
        return f'<img alt="{html.escape(str(self.description))}" src="data:image/svg+xml;base64,{data}">'

    def _repr_mimebundle_(self, *args: object, **options: object) -> dict[str, Any]:
        return {"image/svg+xml": self.svg(), "text/plain": f"<Chart: {self.description}>"}


def inline(frame: pd.DataFrame) -> alt.InlineData:
    """Return the rows as inline data, to which Altair's limit on rows does not apply."""
    return alt.InlineData(values=json.loads(frame.to_json(orient="records")))


def empty(title: str, why: str) -> Chart:
    """Return a chart that says why it has nothing to show."""
    words = alt.Chart(alt.InlineData(values=[{"why": why}]), width=WIDTH, height=50).mark_text(color="#555")
    return finished(words.encode(text="why:N"), title)


def finished(drawn: Any, title: str, subtitle: str = "") -> Chart:
    """Return a drawing with its heading, in the common style."""
    heading = alt.TitleParams(title, subtitle=subtitle or alt.Undefined, anchor="start", subtitleColor="#555")
    chart = Chart(vconcat=[drawn], title=heading, description=title, background="white")
    chart.config = alt.Config(
        view={"stroke": None}, axis={"labelLimit": 220, "gridColor": "#eee", "titleFontWeight": "normal"}
    )
    return chart


def when_asked(forms: pd.DataFrame) -> "pd.Series[str]":
    """Return what a label adds for each answer or score, so that those of different times are never averaged."""
    when = forms["when"].where(forms["when"] != "day", "day " + forms["day"].astype(str))
    return (", " + when).where(when != "block", "")
