"""A project as a person uses it, on the page or in the console."""

from playwright.sync_api import expect

from tests.features.project.projects import FIX, SHOP


class Files:
    """The tree and the editor."""

    def __init__(self, panel):
        self.page, self.root = panel.page, panel.root.get_by_role("region", name="Project", exact=True)
        self.tree = self.root.get_by_role("tree", name="Files")

    def item(self, name):
        return self.tree.get_by_role("treeitem", name=name, exact=True)

    def editor(self, path):
        return self.root.get_by_role("textbox", name=path, exact=True)

    def open(self, path):
        self.item(path.rpartition("/")[2]).click()
        expect(self.editor(path)).to_be_visible()
        return self.editor(path)

    def create(self, path):
        self.root.get_by_role("button", name="New file").click()
        self.root.get_by_role("textbox", name="Name of the new file").fill(path)
        self.page.keyboard.press("Enter")
        return self.editor(path)

    def replace(self, editor, text):
        editor.click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(text)

    def append(self, path, keys):
        self.open(path).click()
        self.page.keyboard.press("ControlOrMeta+End")
        self.page.keyboard.type(keys)


def change_card(panel):
    return panel.root.get_by_role("region", name="Change to the project").last


def fix_by_hand(operator):
    """The wizard makes the three-file change in the console, tries it, and sends it."""
    operator.root.get_by_role("group", name="Also show").get_by_role("button", name="Project").click()
    files = Files(operator)
    for path, text in FIX.items():
        files.replace(files.open(path) if path in SHOP else files.create(path), text)
    operator.button("Try Test").click()
    expect(files.root.get_by_role("status", name="Output")).to_contain_text("1 passed", timeout=60_000)
    operator.say("I added the tax.")
