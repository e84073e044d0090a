"""A workspace with links that lead in, out and round, and paths that wander through it."""

from hypothesis import strategies as st

from tests.backends.test_gate import Here
from tests.fuzz.inputs import texts

_STEPS = ["..", ".", "deep", "deeper", "door", "shortcut", "dangling", "loop", "alias", "work", "secret", "a.txt"]
_EDGES = ["", "", "", "", "", "", " ", "\t", "\ufeff", "\u00a0", "\x1c", "@", "~/", "file:"]
paths = st.builds(
    "{}{}{}".format,
    st.sampled_from(_EDGES),
    st.lists(st.sampled_from(_STEPS), min_size=1, max_size=4).map("/".join),
    st.sampled_from(_EDGES),
) | texts(*_STEPS, *_EDGES, "/", "\0", "\ud800", "\udc80", most=5)


class Linked(Here):
    """Whatever fails in a supervisor comes over its link as an OSError."""

    async def resolve(self, paths):
        try:
            return await super().resolve(paths)
        except ValueError as error:
            raise OSError(str(error)) from None


def furnished(folder):
    workspace = folder.resolve() / "work"
    (workspace / "deep" / "deeper").mkdir(parents=True)
    (folder / "elsewhere" / "nested").mkdir(parents=True)
    (folder / "secret").write_text("secret")
    links = {"door": "../elsewhere/nested", "shortcut": "deep/deeper", "dangling": "../not yet", "loop": "loop"}
    for name, target in (links | {"alias": ".claude", "\ufffd": ".."}).items():
        (workspace / name).symlink_to(target)
    return workspace
