"""The panels as a person uses them, in a page or in a cell."""

from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "labextension" / "node_modules" / "axe-core" / "axe.min.js"


class Panel:
    box_name = ""

    def __init__(self, root):
        self.root, self.page = root, root.page
        self.log = root.get_by_role("log")
        self.box = root.get_by_role("textbox", name=self.box_name)
        self.prompts = self.log.locator(".cx-bubble")
        self.replies = self.log.locator(".cx-prose")

    def button(self, name):
        return self.root.get_by_role("button", name=name)

    def say(self, text):
        self.box.fill(text)
        self.box.press("Enter")

    def shows(self, text):
        expect(self.root).to_contain_text(text)

    def violations(self):
        """What axe-core finds wrong in the panel."""
        frame = self.root.element_handle().owner_frame()
        if not frame.evaluate("'axe' in window"):
            frame.evaluate(AXE.read_text())
        found = self.root.evaluate("async root => (await axe.run(root, {resultTypes: ['violations']})).violations")
        return [(each["id"], node["html"], node["failureSummary"]) for each in found for node in each["nodes"]]


class Assistant(Panel):
    box_name = "Message"

    def __init__(self, root):
        super().__init__(root)
        self.working = self.log.get_by_text("Working…")


class Operator(Panel):
    box_name = "Reply"

    def __init__(self, root):
        super().__init__(root)
        self.draft = root.get_by_role("region", name="Draft")
        self.recipient = root.get_by_role("heading", level=2).first
        self.sessions = root.get_by_role("list", name="Sessions").get_by_role("button")
        self.stages = root.get_by_role("region", name="Stages")
        self.canned = root.get_by_role("listbox", name="Canned replies").get_by_role("option")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def offers(self, key, button, **options):
        """Waits until that key presses that button. One that has just appeared does not take it yet."""
        expect(self.root.locator(f'[aria-keyshortcuts~="{key}"]:enabled:not([hidden])')).to_contain_text(
            button, **options
        )

    def open_terminal(self):
        """An agent that is slow to start opens it by itself."""
        toggle = self.root.get_by_role("group", name="Also show").get_by_role("button", name="Terminal")
        if toggle.get_attribute("aria-pressed", timeout=90_000) == "false":
            toggle.click()
        return self.root.get_by_role("region", name="Terminal")

    def show_step(self, text):
        self.button("Show a step").click()
        self.page.keyboard.type(f"{text}\n")

    def add_choices(self, text):
        self.button("Add choices").click()
        self.page.keyboard.type(f"{text}\n")

    def add_image(self, png):
        self.root.locator("[type=file]").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": png})
        expect(self.button("Remove the image")).to_be_visible()

    def introduce(self, name):
        self.button("Options").click()
        self.root.get_by_label("Your name").fill(name)
        self.press("Enter")
        self.button("Options").click()

    def set_level(self, level):
        button = self.root.get_by_role("group", name="Level").get_by_role("button", name=level)
        button.click()
        expect(button).to_have_attribute("aria-pressed", "true")
