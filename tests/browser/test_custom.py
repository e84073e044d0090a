"""A study's own interface, on the page."""

from playwright.sync_api import expect

from tests.processes import until

MODULE = """export default { render({ el, oz }) {
  oz.on("reply", ({ text, data }) => { list.append(`VERSION:${text}:${data?.n};`) });
  el.innerHTML = "<button>Ask</button><button>Break</button><p></p>";
  const list = el.querySelector("p");
  el.firstChild.onclick = () => oz.send("asked", { n: 1 });
  el.children[1].onclick = () => oz.log(missing);
} };"""


def test_it_is_replayed_reloaded_on_saving_and_its_errors_go_to_the_researcher(study, folder, new_page, visit):
    file = folder / "own.js"
    file.write_bytes(MODULE.replace("VERSION", "é1").replace("\n", "\r\n").encode("cp1252"))
    session = study.session("P01", ui="own.js")
    page, desk = new_page(), visit(session.link("operator"))
    page.goto(str(session.link()))
    shown = page.locator(".cx-custom p")
    page.get_by_role("button", name="Ask").click()
    until(lambda: session.turns().prompt_data.tolist() == [{"n": 1}])
    session.reply("one", data={"n": 2})
    session.reply("two")
    expect(shown).to_have_text("é1:one:2;é1:two:undefined;")
    until(lambda: session.turns().displayed_at.notna().all())
    page.reload()
    expect(shown).to_have_text("é1:one:2;é1:two:undefined;")

    page.get_by_role("button", name="Break").click()
    desk.shows("ReferenceError: missing is not defined (line 6)")
    for broken, told in (("export default {", "SyntaxError"), ("export default { render() { throw 'No!' } }", "No!")):
        file.write_text(broken)
        desk.shows(told)
        expect(page.locator(".cx-custom")).to_have_text("AskBreaké1:one:2;é1:two:undefined;")
        expect(page.locator("main")).not_to_contain_text(told)
    file.write_text(MODULE.replace("VERSION", "2"))
    expect(shown).to_have_text("2:one:2;2:two:undefined;")
    expect(desk.root.get_by_role("alert")).to_have_count(0)
    session.reset()
    expect(shown).to_have_text("")
    session.set(ui=None)
    expect(page.get_by_role("textbox", name="Message")).to_be_visible()


TELLING = """export default { render({ el, oz }) {
  el.innerHTML = "<button>Empty</button><button>Deep</button><p></p><iframe src='https://localhost:1/'></iframe>";
  const list = el.querySelector("p");
  oz.on("reply", ({ text, replayed }) => list.append(`${text}:${replayed};`));
  oz.on("state", ({ ended }) => ended && (el.firstChild.textContent = "Over"));
  el.children[0].onclick = () => oz.log("");
  el.children[1].onclick = () => oz.log("deep", JSON.parse("[".repeat(200) + "]".repeat(200)));
} };"""


def test_it_is_told_what_is_replayed_why_a_call_was_refused_and_of_the_end(study, folder, visit):
    (folder / "own.js").write_text(TELLING)
    session = study.session("P01", ui="own.js")
    session.reply("old")

    def serve_frame(page):
        page.route("https://localhost:1/", lambda route: route.fulfill(body="Framed", content_type="text/html"))

    chat, desk = visit(session.link(), serve_frame), visit(session.link("operator"))
    chat.shows("old:true;")
    session.reply("new")
    chat.shows("old:true;new:false;")
    expect(chat.page.frame_locator("iframe").locator("body")).to_have_text("Framed")
    chat.button("Empty").click()
    desk.shows("oz.log needs a kind")
    chat.button("Deep").click()
    desk.shows("nested too deeply")
    session.end()
    expect(chat.button("Over")).to_be_visible()
