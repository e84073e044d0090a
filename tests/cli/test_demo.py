import re

from tests.processes import OZ, Process, fetch


class Demo(Process):
    """Ready once it has printed an address that answers."""

    def __init__(self, command, scratch, cwd, **env):
        env |= {f"JUPYTER_{name.upper()}_DIR": str(scratch / name) for name in ("config", "data", "runtime")}
        super().__init__(
            command, scratch / "demo.log", env | {"DISPLAY": "", "WAYLAND_DISPLAY": "", "BROWSER": "true"}, cwd
        )

    def get(self, path):
        found = re.findall(r"(http://127\.0\.0\.1:\d+)/lab\S*token=(\w+)", self.output())
        return fetch(f"{found[-1][0]}/{path}", Authorization=f"token {found[-1][1]}") if found else (0, b"")

    def ready(self):
        return self.get("api/status")[0] == 200


def test_demo_opens_the_quickstart_and_keeps_an_earlier_copy(processes, harnesses, tmp_path):
    demo = processes(Demo([OZ, "demo"], tmp_path, tmp_path))
    assert "/lab/tree/quickstart.ipynb?token=" in demo.output()
    assert "login claude" in demo.output()
    assert b"green, scary wizard" in demo.get("api/contents/quickstart.ipynb")[1]
    demo.stop()

    notebook = tmp_path / "oz-demo" / "quickstart.ipynb"
    notebook.write_text(notebook.read_text().replace("green, scary", "kind"))
    assert b"kind wizard" in demo.start().get("api/contents/quickstart.ipynb")[1]
