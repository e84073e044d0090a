"""A link's secret stays out of saved notebooks."""

import json
import urllib.request

from nbclient import NotebookClient
from nbformat import writes
from nbformat.v4 import new_code_cell, new_notebook, new_output


def test_a_link_is_masked_in_whatever_value_a_cell_shows(study, folder):
    links = [study.session("P01").link(), study.link("operator"), study.classroom(["Ada", "Bo"]).seats().link[0]]
    start = f"""import pandas as pd, oz_jupyter as oz
study = oz.Study({str(folder)!r})
link, seats = study.session("P01").link(), study.classroom().seats()"""
    values = [
        "seats",
        "seats.link",
        "seats.link.tolist()",
        "seats.style",
        "pd.DataFrame({'link': [link, study.link('operator')]})",
        "[link, {'P01': str(link)}, (f'Open {link}',)]",
        "display(seats.to_dict('records'))",
        "pd.options.styler.render.repr = 'latex'; seats.style.format(escape='latex')",
    ]
    explicit = ["print(link)", "from IPython.display import IFrame; IFrame(link, 400, 300)"]
    cells = [new_code_cell(source) for source in (start, *values, *explicit)]
    cells = NotebookClient(new_notebook(cells=cells), timeout=120).execute().cells
    for cell in cells[1 : -len(explicit)]:
        shown = json.dumps(cell.outputs)
        assert "#****" in shown and not [link for link in links if link.partition("#")[2][:8] in shown], cell.source
    assert all(links[0] in json.dumps(cell.outputs) for cell in cells[-len(explicit) :])


def test_jupyter_saves_a_printed_link_masked_and_changes_nothing_else(study, jupyterlab):
    lab, link, other = jupyterlab(), study.drill("Ada", "hotel-desk"), "https://example.org/chat/#faced"
    printed = new_output("stream", text=f"{link} {other}")
    notebook = json.loads(writes(new_notebook(cells=[new_code_cell(f"oz.join({str(link)!r})", outputs=[printed])])))
    body = json.dumps({"type": "notebook", "content": notebook}).encode()
    request = urllib.request.Request(f"{lab.url}api/contents/a.ipynb?token={lab.token}", body, method="PUT")
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
    [cell] = json.loads((lab.root / "a.ipynb").read_text())["cells"]
    assert cell["outputs"][0]["text"] == [f"{link[:-14]}{'*' * 14} {other}"]
    assert cell["source"] == notebook["cells"][0]["source"]
