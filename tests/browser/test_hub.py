"""A real JupyterHub from the manual's configuration, with an account for each person and one for Oz."""

import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
import urllib.request
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import oz_jupyter as oz
from tests.browser.notebook import Side
from tests.browser.panels import Operator, Panel
from tests.browser.test_training import paired_round
from tests.designs import write
from tests.features.training.trainee import Trainee
from tests.processes import until, without_progress

pytestmark = [pytest.mark.full, pytest.mark.timeout(600)]
CONFIG = Path(__file__).parents[2] / "docs" / "jupyterhub_config.py"
PEOPLE = ("oz", "teacher", "student1", "student2", "guest")
OWN = '[[turns]]\nsay = "2 + 2?"\nafter_s = 0\ndraft = "4"\nfaulty = "5"\nwhy = "the secret key"'
FOR_THE_TEST = """
c.JupyterHub.bind_url, c.JupyterHub.hub_bind_url = "http://127.0.0.1:{0}", "http://127.0.0.1:{1}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{2}"
c.JupyterHub.authenticator_class, c.Authenticator.allow_all = "dummy", False
c.Spawner.cmd, c.Spawner.http_timeout = [sys.executable, "-m", "jupyterhub.singleuser"], 120
c.Spawner.args = ["--LabApp.expose_app_in_browser=True"]
c.Spawner.environment["LD_LIBRARY_PATH"] = {libraries!r}
c.JupyterHub.services[0]["environment"] = {{"LD_LIBRARY_PATH": {libraries!r}}}
"""


def linked(source, target):
    def link(source, target):
        try:
            os.link(source, target)
        except OSError:
            shutil.copy2(source, target)

    shutil.copytree(source, target, symlinks=True, copy_function=link, ignore=shutil.ignore_patterns("__pycache__"))


def public_python(root):
    """This environment where other accounts can run it: the checkout and its Python may be in a private home."""
    base, env = Path(sys.base_prefix), root / "env"
    if not all(each.stat().st_mode & 1 for each in (base, *base.parents)):
        linked(base, base := root / "python")
    linked(sys.prefix, env)
    packages = env / Path(sysconfig.get_path("purelib")).relative_to(sys.prefix)
    for path in (env / "pyvenv.cfg", *env.glob("bin/python*"), *packages.glob("*oz_jupyter*.pth")):
        path.unlink()
    (env / "pyvenv.cfg").write_text(f"home = {base / 'bin'}\n")
    (env / "bin/python").symlink_to(base / "bin" / Path(sys.executable).resolve().name)
    shutil.rmtree(packages / "oz_jupyter", ignore_errors=True)
    linked(Path(oz.__file__).parent, packages / "oz_jupyter")
    return env / "bin/python", str(base / "lib")


@pytest.fixture
def hub():
    assert os.geteuid() == 0, "This test makes accounts, so it needs root."
    root, tag = Path(tempfile.mkdtemp(prefix="oz-hub-")), secrets.token_hex(3)
    names, listeners = (
        {each: f"{each}{tag}" for each in PEOPLE},
        [socket.create_server(("127.0.0.1", 0)) for _ in range(4)],
    )
    ports = [each.getsockname()[1] for each in listeners]
    for each in listeners:
        each.close()
    root.chmod(0o755)
    python, libraries = public_python(root)
    config = CONFIG.read_text().replace("/home/oz", str(root / names["oz"])).replace("10101", str(ports[3]))
    config = config.replace('"participants": []', '"participants": ["guest"]').replace(
        'ACCOUNT = "oz"', f'ACCOUNT = "{names["oz"]}"'
    )
    for each in PEOPLE[1:]:
        config = config.replace(f'"{each}"', f'"{names[each]}"')
    (root / "hub").mkdir(0o700)
    (root / "hub/jupyterhub_config.py").write_text(config + FOR_THE_TEST.format(*ports, libraries=libraries))
    process, url = None, f"http://127.0.0.1:{ports[0]}"
    try:
        for name in names.values():
            # Homes that anybody may enter, as on many systems: Oz must keep its own folder private.
            subprocess.run(["useradd", "--create-home", "--home-dir", root / name, name], check=True)
            (root / name).chmod(0o755)
        env = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "LD_LIBRARY_PATH": libraries, "LANG": "C.UTF-8"}
        process = subprocess.Popen([python, "-m", "jupyterhub"], cwd=root / "hub", env=env)

        def up():
            with suppress(OSError):
                return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}/services/oz/class/")

        until(up, 120)
        yield SimpleNamespace(url=url, names=names, folder=root / names["oz"] / "class", home=root / names["oz"])
    finally:
        if process:
            process.terminate()
            process.wait(60)
        for name in names.values():
            subprocess.run(["userdel", "--force", name], capture_output=True)
        shutil.rmtree(root)


def log_in(hub, new_page, who, route):
    page = new_page(viewport={"width": 1300, "height": 800})
    page.goto(f"{hub.url}{route}")
    page.get_by_label("Username").fill(hub.names[who])
    page.get_by_label("Password").fill("any")
    page.get_by_role("button", name="Sign in").click()
    return page


def in_lab(page, hub):
    lab = f"{hub.url}/hub/user-redirect/lab"
    # The hub's waiting page never moves on once the proxy has cut its stream, as it does in a slow start.
    until(lambda: page.request.get(lab, timeout=60_000).url.startswith(f"{hub.url}/user/"), 150)
    page.goto(lab)
    page.wait_for_function("window.jupyterapp?.commands.hasCommand('oz-jupyter:assistant')", timeout=90_000)
    page.evaluate(
        "async () => { await jupyterapp.restored; await jupyterapp.commands.execute('oz-jupyter:assistant') }"
    )
    return Side(page.locator(".oz-side"))


def in_kernel(page, code):
    """What the code prints, as JSON."""
    run = """async code => {
        const kernel = await jupyterapp.serviceManager.kernels.startNew({name: 'python3'});
        const future = kernel.requestExecute({code}), said = [];
        future.onIOPub = ({content}) => said.push(content.text ?? content.evalue ?? '');
        await future.done;
        return said.join('');
    }"""
    return json.loads(without_progress(page.evaluate(run, code)))


def test_a_class_runs_on_a_hub_and_a_students_kernel_reaches_only_their_own(hub, new_page):
    write(hub.folder, {"drills/own.toml": OWN})
    pages = []
    for who in ("teacher", "student1", "student2"):
        pages.append(Panel(log_in(hub, new_page, who, "/services/oz/").locator("body")))
        pages[-1].shows("Class board" if who == "teacher" else "You are in the right place")
    board, first, second = pages
    board.shows("2 of 2 online")
    paired_round(board, (first, second))

    # The participant's side panel finds the same conversation, with no link.
    side = in_lab(second.page, hub)
    side.button("Join with my account").click()
    expect(side.replies).to_have_text(["Use sorted."])
    board.root.get_by_label("Drill").select_option("own")
    board.button("Start the drill").click()
    board.button("Start the drill now").click()
    first.button("Start").click()
    Operator(first.root).offers("Enter", "Approve", timeout=30_000)

    guest = log_in(hub, new_page, "guest", "/services/oz/")
    guest.get_by_role("textbox", name="Message").fill("a study's participant")
    guest.keyboard.press("Enter")
    until(lambda: "a study's participant" in oz.read(hub.folder).turns().prompt.tolist())

    seen = in_kernel(
        second.page,
        f"""
import getpass, json, os, oz_jupyter as oz
def fails(action):
    try:
        action()
    except (PermissionError, oz.OzError):
        return True
    return False
folder = {str(hub.folder)!r}
print(json.dumps({{
    "user": getpass.getuser(),
    "closed": [fails(lambda: os.listdir(folder)), fails(lambda: open(folder + "/log.sqlite")),
               fails(lambda: open(folder + "/drills/own.toml")),
               fails(lambda: oz.read(folder)), fails(lambda: oz.Study(folder)),
               fails(lambda: os.listdir({str(hub.home / ".local/share/oz-jupyter")!r}))],
    "prompts": oz.join().turns().prompt.tolist(),
}}))
""",
    )
    assert seen == {"user": hub.names["student2"], "closed": [True] * 6, "prompts": ["How do I sort?"]}

    operator = Trainee(first.page.url)
    desk, other = (
        operator.open_part(),
        next(each for each in oz.read(hub.folder).sessions(include="practice").session[::-1] if each.startswith("Sam")),
    )
    assert other not in operator.run["sessions"] and operator.run["result"] is None
    for session in (other, hub.names["guest"]):
        assert desk.ask("reply", session=session, text="x", unprompted=True)["type"] == "refused"
        assert operator.page.ask("rewind", session=session)["type"] == "refused"
    assert desk.ask("import", path=str(hub.folder / "log.sqlite"), format="transcript", options={})["type"] == "refused"
    assert "the secret key" not in "".join(desk.raw + operator.page.raw)
