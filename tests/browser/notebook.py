"""A notebook in real JupyterLab."""

import json
import secrets
from contextlib import suppress

from playwright.sync_api import expect

from tests.browser.panels import Assistant, Operator
from tests.processes import until

SETTINGS = {
    "@jupyter-widgets/jupyterlab-manager/plugin": {"saveState": True},
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
}


def write_settings(lab):
    for plugin, values in SETTINGS.items():
        file = lab.settings / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))


def write_notebook(path, *sources):
    """The cells' ids are c0, c1 and so on. One that opens with "## " is Markdown."""
    code = {"cell_type": "code", "outputs": [], "execution_count": None}
    cells = [
        {"id": f"c{n}", "metadata": {}, "source": source}
        | ({"cell_type": "markdown"} if source.startswith("## ") else code)
        for n, source in enumerate(sources)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    path.write_text(json.dumps(notebook))


def own_workspace():
    """A route on which a test that shares its server finds none of an earlier test's tabs."""
    return f"lab/workspaces/{secrets.token_hex(4)}/tree"


def eventually(value, expected):
    with suppress(AssertionError):
        until(lambda: value() == expected, 20)
    assert value() == expected, f"{value()!r} is not {expected!r}"


class Side(Assistant):
    def join(self, link):
        field = self.root.get_by_role("textbox", name="Your link")
        field.fill(str(link))
        field.press("Enter")


class Notebook:
    def __init__(self, page, lab, name, route="lab/tree"):
        self.page, self.path, self._root = page, lab.root / name, lab.root
        write_settings(lab)
        page.goto(f"{lab.url}{route}/{name}?token={lab.token}")
        # A shared workspace first restores whichever notebook was in front before.
        in_front = "name => window.jupyterapp?.shell.currentWidget?.context?.path === name"
        page.wait_for_function(in_front, arg=str(name), timeout=90_000)
        self.wait_until_idle()
        self.side = Side(page.locator(".oz-side"))
        self.tab = Operator(page.locator(".oz-tab"))
        self.proposals = page.locator(".cx-inplace")
        self.ghost = page.locator(".jp-GhostText:not(.jp-GhostText-lineSpacer, .jp-GhostText-letterSpacer)")
        self.assistant = Assistant(page.locator(".oz-assistant"))
        self.operator = Operator(page.locator(".oz-operator"))
        self.link = page.locator(".oz-link")

    def wait_until_idle(self):
        ready = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        self.page.wait_for_function(ready, timeout=90_000)

    def join(self, link):
        self.command("oz-jupyter:assistant")
        self.side.join(link)
        self.side.shows(f"Working in {self.path.name}")
        expect(self.side.root.get_by_role("heading", level=2)).not_to_have_text("Chat")

    def open_another(self, *sources):
        """Returns its name. The other methods then act on it, since it is in front."""
        path = self.path.with_name(f"notes{len(list(self.path.parent.glob('*.ipynb')))}.ipynb")
        write_notebook(path, *sources)
        self.command("docmanager:open", path=path.relative_to(self._root).as_posix())
        expect(self.page.locator(".lm-DockPanel-tabBar .jp-mod-current")).to_have_text(path.name)
        self.wait_until_idle()
        return path.name

    def cell(self, at):
        return self.page.locator(f"[id='{self.evaluate('notebook.parent.id')}'] [data-windowed-list-index='{at}']")

    def enter(self, at):
        """Put the cursor at the end of that cell."""
        self.cell(at).locator(".cm-line").first.click()
        self.page.keyboard.press("Control+End")

    def sources(self):
        return self.evaluate("notebook.model.sharedModel.cells.map(cell => cell.getSource())")

    def reads(self, *sources):
        eventually(self.sources, list(sources))

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def evaluate(self, expression):
        """The value of JavaScript in which `notebook` is JupyterLab's notebook widget."""
        return self.page.evaluate(f"(notebook => {expression})(jupyterapp.shell.currentWidget.content)")

    def start(self, source):
        """Run a new last cell, without waiting for it."""
        cell = json.dumps({"cell_type": "code", "source": source})
        self.evaluate(f"""{{
            notebook.model.sharedModel.addCell({cell});
            notebook.activeCellIndex = notebook.widgets.length - 1;
            notebook.deselectAll();
            jupyterapp.commands.execute('notebook:run-cell');
        }}""")

    def busy(self):
        return self.evaluate("notebook.parent.sessionContext.kernelDisplayStatus") == "busy"

    def cells(self):
        """The source and execution count of each cell."""
        return self.evaluate("notebook.model.toJSON().cells.map(cell => [cell.source, cell.execution_count])")

    def set_theme(self, theme):
        self.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def save(self):
        self.command("docmanager:save")
        return self.path.read_text()
