"""A project's folder as a person uses it in JupyterLab."""

import secrets

from playwright.sync_api import expect

from tests.browser.notebook import Side, eventually, write_settings

FIND = "[...jupyterapp.shell.widgets('main')].find(widget => widget.context?.path === path)"


class Window:
    """A JupyterLab window whose side panel has joined a session."""

    def __init__(self, page, lab, link, route=None):
        self.page, self.lab, self.side = page, lab, Side(page.locator(".oz-side"))
        write_settings(lab)
        page.goto(f"{lab.url}{route or f'lab/workspaces/{secrets.token_hex(4)}'}?token={lab.token}")
        page.wait_for_function("window.jupyterapp?.commands.hasCommand('oz-jupyter:assistant')", timeout=90_000)
        page.evaluate("async () => { await jupyterapp.restored; jupyterapp.commands.execute('oz-jupyter:assistant') }")
        self.side.join(link)
        self.dialog = page.locator(".jp-Dialog")

    def find_folder(self):
        button = self.side.root.get_by_role("button", name="project-")
        expect(button).to_be_visible(timeout=60_000)
        self.folder = self.lab.root / button.inner_text()
        return self.folder

    def has(self, path, content):
        file = self.folder / path
        wanted = content.encode() if isinstance(content, str) else content
        eventually(lambda: file.read_bytes() if file.exists() else None, wanted)

    def open(self, path):
        script = "async path => { await (await jupyterapp.commands.execute('docmanager:open', {path})).context.ready }"
        self.page.evaluate(script, f"{self.folder.name}/{path}")

    def document(self, path, expression="context.model.toString()"):
        """The value of JavaScript in which `context` is an open document's. None if it is not open."""
        script = f"path => {{ const context = {FIND}?.context; return context ? {expression} : null }}"
        return self.page.evaluate(script, f"{self.folder.name}/{path}")

    def shows(self, path, text):
        eventually(lambda: self.document(path), text)

    def type(self, path, keys, where="Control+End"):
        self.open(path)
        self.page.locator(".jp-FileEditor:visible .cm-content").click()
        self.page.keyboard.press(where)
        self.page.keyboard.type(keys)

    def press(self, name):
        self.side.root.get_by_role("button", name=name, exact=True).click()

    def submit(self):
        self.press("Submit")
        self.press("Submit now")
        expect(self.side.box).to_have_count(0)
