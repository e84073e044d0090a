"""An app reaches nothing but its own files, wherever it is shown."""

import socket

import pytest
from playwright.sync_api import expect

from tests.browser.chromium import LAN_NAME
from tests.browser.engines import firefox, webkit
from tests.browser.notebook import Notebook, write_notebook
from tests.browser.previews import app_in, is_confined, other_site, trying_app
from tests.browser.test_hub import hub, in_lab, log_in  # noqa: F401
from tests.browser.test_proxy import proxy  # noqa: F401
from tests.features.preview.apps import COUNTER, NODE, SERVER
from tests.features.project.projects import write
from tests.processes import until

RARER = ("loopback", "plain http", "own certificate", "own interface")
WIDE = {"width": 1400, "height": 800}


@pytest.fixture
def other():
    with other_site() as site:
        yield site


def counts(app):
    expect(app.locator("h1")).to_have_text("Zähler")
    expect(app.locator("h1")).to_have_css("color", "rgb(0, 128, 0)")
    app.get_by_role("button").click()
    expect(app.locator("output")).to_have_text("1")


@pytest.mark.parametrize("way", ["proxy", *(pytest.param(way, marks=pytest.mark.full) for way in RARER)])
def test_an_app_on_a_page_works_and_is_confined(study, folder, new_page, other, way, request):
    (folder / "app").mkdir()
    (folder / "ui.js").write_text("export default { render() {} }")
    session = study.session("P01", project="app", preview=True, **{"ui": "ui.js"} if way == "own interface" else {})
    if way == "proxy":
        study.share(request.getfixturevalue("proxy"))
    elif way == "own certificate":
        request.getfixturevalue("network")
        study.share()
    elif way == "plain http":
        study.share(str(study.link()).partition("/chat")[0].replace("127.0.0.1", LAN_NAME))
    link, page = str(session.link()), new_page(viewport=WIDE, ignore_https_errors=True)
    session.edit(trying_app(other[0], link.partition("#")[0]))
    page.goto(link)
    app = app_in(page) if way == "own interface" else page.frame_locator("iframe[title=Preview]")
    is_confined(app, page.locator(".cx-app"), other[1], link.partition("#")[2][:32])
    session.edit(COUNTER)
    counts(app)

    address, tab = app.locator("h1").evaluate("() => location.href"), page.context.new_page()
    session.edit({"index.html": f"<script>location.href = '{other[0]}'</script>"})
    tab.goto(address, wait_until="commit")
    expect(tab.locator("html")).to_have_text("This preview opens only beside its chat.")
    assert tab.evaluate("origin") == "null" and other[1] == []


@pytest.mark.full
def test_a_servers_pages_and_sockets_pass_the_proxy(study, folder, new_page, proxy):  # noqa: F811
    write(folder / "app", SERVER)
    study.share(proxy)
    page = new_page(viewport=WIDE, ignore_https_errors=True)
    page.goto(str(study.session("P01", project="app", preview=NODE).link()))
    expect(page.frame_locator("iframe[title=Preview]").locator("p")).to_have_text("Echo")


@pytest.mark.usefixtures("network")
@pytest.mark.full
def test_the_side_panel_shows_another_servers_app_in_a_tab_with_none_of_jupyters_powers(
    study, folder, shared_lab, open_notebook, other
):
    write(folder / "app", SERVER | trying_app(other[0], f"{shared_lab.url}api/contents"))
    study.share()
    session, notebook = study.session("P01", project="app", preview=True), open_notebook("x = 1")
    notebook.command("oz-jupyter:assistant")
    notebook.side.join(link := str(session.link()))
    tab = notebook.page.locator("#project-preview")
    app = app_in(tab)
    is_confined(app, tab, other[1], link.partition("#")[2][:32], shared_lab.token, "oz", "_xsrf")
    expect(notebook.side.root.get_by_role("checkbox", name="from the preview")).to_be_visible()
    session.edit(COUNTER)
    counts(app)
    notebook.page.locator(".lm-TabBar-tab", has_text="Preview").locator(".lm-TabBar-tabCloseIcon").click()
    expect(tab).to_have_count(0)
    notebook.side.button("Show preview").click()
    expect(app.locator("output")).to_have_text("1")

    session.set(preview=NODE)
    expect(app.locator("p")).to_have_text("Echo")
    app.locator("p").evaluate("() => { location.href = 'headers' }")
    expect(app.locator("body")).to_contain_text('"host":"localhost:3000"')
    expect(app.locator("body")).not_to_contain_text("cookie")
    session.withdraw()
    expect(tab).to_have_count(0)


@pytest.mark.full
def test_a_cell_shows_the_app_and_a_replay_shows_it_with_no_engine(jupyterlab, new_page, other):
    lab = jupyterlab()
    write(lab.root / "s" / "app", COUNTER)
    write(lab.root / "later", trying_app(other[0], f"{lab.url}api/contents"))
    write_notebook(lab.root / "n.ipynb", "")
    notebook = Notebook(new_page(viewport={"width": 1400, "height": 2400}), lab, "n.ipynb")
    page = notebook.page
    notebook.start(
        "import oz_jupyter as oz, pathlib\nstudy = oz.Study('s')\n"
        "session = study.session('P01', project='app', preview=True, edits='apply')\nsession.assistant()"
    )
    expect(page.locator(".oz-app-in-cell iframe")).to_be_visible(timeout=60_000)
    counts(app_in(page.locator(".oz-app-in-cell")))
    notebook.start(
        "session.send('Try')\n"
        "files = {name: pathlib.Path('later', name).read_text() for name in ('index.html', 'try.js')}\n"
        "session.reply('Done', files=files)\n"
        "study.close()\noz.read('s').replay('P01')"
    )
    moment = page.locator(".oz-moment")
    page.get_by_role("button", name="Next turn").click()
    counts(app := app_in(moment))
    expect(app.locator("img")).to_have_js_property("naturalWidth", 1)
    app.get_by_role("link").click()
    expect(app.locator("p")).to_have_text("1")
    moment.get_by_role("button", name="First page").click()
    moment.get_by_role("treeitem", name="data.json").click()
    expect(moment.get_by_role("region", name="Files")).to_contain_text("Zähler")
    page.get_by_role("button", name="Next turn").click()
    expect(moment.get_by_role("region", name="Change").locator("ins").first).to_contain_text('<p id="known">')
    is_confined(app, moment, other[1], lab.token, lab.url)
    assert "Zähler" not in notebook.save() and "Z\\u00e4hler" not in notebook.save()


def test_an_app_that_gets_hold_of_webrtc_sends_nothing_with_it(study, folder, new_page):
    write(folder / "app", {"index.html": "<!doctype html><h1>App</h1>"})
    page = new_page(viewport=WIDE)
    page.add_init_script("window.Peer = RTCPeerConnection")
    page.goto(str(study.session("P01", project="app", preview=True).link()))
    call = """async (_, port) => {
        const peer = new Peer({ iceServers: [{ urls: `stun:127.0.0.1:${port}` }] });
        peer.createDataChannel("a");
        await peer.setLocalDescription();
        await peer.getStats();
    }"""
    with socket.socket(type=socket.SOCK_DGRAM) as app, socket.socket(type=socket.SOCK_DGRAM) as control:
        for listener, element in (
            (app, page.frame_locator("iframe[title=Preview]").locator("h1")),
            (control, page.locator("body")),
        ):
            listener.bind(("127.0.0.1", 0))
            element.evaluate(call, listener.getsockname()[1])
        control.settimeout(20)
        assert control.recv(1000) and control.recv(1000), "The page around it began later, and has tried twice"
        with pytest.raises(BlockingIOError):
            app.recv(1000, socket.MSG_DONTWAIT)


@pytest.mark.full
@pytest.mark.parametrize("engine", [firefox, webkit])
def test_an_app_works_and_is_confined_in_other_engines(study, folder, tmp_path, other, engine):
    (folder / "app").mkdir()
    session = study.session("P01", project="app", preview=True)
    files = trying_app(other[0], (link := str(session.link())).partition("#")[0])
    # These drivers do not look into frames, so the app reports as errors.
    report = """import { step } from "/js/step.mjs";
    localStorage.count = Number(localStorage.count ?? 0) + step;
    const { title } = await (await fetch("/data.json")).json();
    console.error(document.querySelector("h1").textContent, title, localStorage.count);"""
    session.edit(files | {"try.js": files["try.js"] + report})
    with engine(tmp_path) as page:

        def shows(text):
            until(lambda: text in page.evaluate("document.querySelector('.cx-app')?.textContent ?? ''"))

        page.open(link)
        shows("Origin null. Worked: none. Zähler 1")
        page.reload()
        shows("Origin null. Worked: none. Zähler 2")
        session.edit({"try.js": f"location.href = '{other[0]}'"})
        shows("other sites do not open in the preview")
    assert other[1] == []


@pytest.mark.full
@pytest.mark.timeout(600)
def test_an_app_on_a_hub_is_confined_on_the_services_page_and_in_the_users_own_jupyter(hub, new_page, other):  # noqa: F811
    write(hub.folder / "app", trying_app(other[0], f"{hub.url}/hub/api"))
    write(hub.folder, {"study.toml": '[assistant]\nproject = "app"\npreview = true'})
    page = log_in(hub, new_page, "guest", "/services/oz/")
    is_confined(page.frame_locator("iframe[title=Preview]"), page.locator(".cx-app"), other[1], "jupyterhub", "_xsrf")
    in_lab(page, hub).button("Join with my account").click()
    is_confined(app_in(page), page.locator("#project-preview"), other[1], "jupyterhub", "_xsrf")
