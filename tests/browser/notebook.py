"""A notebook in real JupyterLab."""

import json

from playwright.sync_api import expect

from tests.browser.panels import Assistant, Operator

SETTINGS = {
    "@jupyter-widgets/jupyterlab-manager/plugin": {"saveState": True},
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false"},
}


def write_notebook(path, *sources):
    cells = [
        {"cell_type": "code", "id": f"c{n}", "metadata": {}, "outputs": [], "execution_count": None, "source": source}
        for n, source in enumerate(sources)
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 5}
    path.write_text(json.dumps(notebook))


class Notebook:
    def __init__(self, page, lab, name):
        self.page, self.path = page, lab.root / name
        for plugin, values in SETTINGS.items():
            file = lab.settings / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(json.dumps(values))
        page.goto(f"{lab.url}lab/tree/{name}?token={lab.token}")
        ready = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'"
        page.wait_for_function(ready, timeout=90_000)
        self.assistant = Assistant(page.locator(".oz-assistant"))
        self.operator = Operator(page.locator(".oz-operator"))
        self.link = page.locator(".oz-link")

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
