import asyncio
import os
import posixpath
import shlex
from itertools import product
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from oz_jupyter.backends.harness import gate
from oz_jupyter.core.settings.permissions import Action, Permissions, check_names, judge
from oz_jupyter.core.written import parse
from tests.fuzz.inputs import fuzz, mutations, outcome, reloaded, texts, wrong_json
from tests.fuzz.workspaces import Linked, furnished, paths

TOOLS = ["Read", "ls", "Glob", "find", "Grep", "write", "Edit", "Bash", "shell", "WebFetch", "order", ""]
KEYS = ["path", "file_path", "pattern", "glob", "command"]
# What JavaScript's trim() takes off, which is not what Python's strip() does.
TRIMMED = "\t\n\v\f\r \u00a0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))

patterns = texts("*", "?", "/", "[", "]", "!", "-", "\\", "(", ")", "ls", " ", "a", "z", most=4).filter(bool)
names = st.sampled_from(["*", "shell", "Bash", "read", "Edit", "write", "w*", "order", "mcp__oz__order", "WebFetch"])
rules = names | st.builds("{}({})".format, st.sampled_from(["*", "shell", "Bash", "read", "Edit"]), patterns)
actions = st.builds(
    Action,
    st.sampled_from(["read", "write", "shell", "application", "cell", "other"]),
    st.sampled_from(TOOLS),
    subjects=st.lists(patterns, max_size=2).map(tuple),
    harmless=st.booleans(),
)


def in_a_row(parts):
    """Each part, and the result, is a glob pattern with all that its braces expand to."""
    return "".join(text for text, _ in parts), ["".join(each) for each in product(*(ways for _, ways in parts))]


def in_braces(parts):
    return "{" + ",".join(text for text, _ in parts) + "}", [way for _, ways in parts for way in ways]


globs = st.recursive(
    st.sampled_from(["", ".", "/", "a", "*", "~"]).map(lambda text: (text, [text])),
    lambda parts: st.lists(parts | st.lists(parts, min_size=2, max_size=3).map(in_braces), max_size=3).map(in_a_row),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    return furnished(tmp_path_factory.mktemp("gate"))


def described(workspace, tool, arguments):
    return asyncio.run(gate.describe(Linked(workspace), tool, arguments))


def verdict(permissions, action, isolated=False, automatic=False):
    return judge(parse(Permissions, permissions), action, isolated=isolated, automatic=automatic)


@fuzz(150)
@given(st.sampled_from(TOOLS), st.dictionaries(st.sampled_from(KEYS), paths | wrong_json, max_size=3) | wrong_json)
@example("Read", {"path": "\ud800"})
@example("Glob", {"pattern": "\ud800"})
def test_any_call_is_judged_and_with_no_rule_only_files_in_the_workspace_pass(workspace, tool, arguments):
    action = described(workspace, tool, arguments)
    assert (action.tool, action.input) == (tool, arguments)
    assert verdict({}, action) == ("allow" if action.harmless else "ask")
    if action.harmless:
        assert action.kind in ("read", "write")
        assert all(
            (workspace / each).is_relative_to(workspace) and ".." not in Path(each).parts for each in action.subjects
        )


@fuzz(200)
@given(st.sampled_from(["Read", "Write"]), paths)
@example("Read", "\ufeff../secret")
@example("Read", "\udc80/secret")
def test_a_path_that_passes_is_inside_however_a_harness_opens_it(workspace, tool, path):
    if not described(workspace, tool, {"file_path": path}).harmless:
        return
    as_node_has_it = path.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    for spelling in (path, as_node_has_it, as_node_has_it.strip(TRIMMED), path.removeprefix("@")):
        whole = posixpath.join(workspace, spelling)
        for opened in (whole, posixpath.normpath(whole)):
            real = Path(os.path.realpath(opened))
            assert real.is_relative_to(workspace)
            assert tool == "Read" or not any(part.startswith(".") for part in real.relative_to(workspace).parts)


@fuzz(150)
@given(globs)
@example(("{a,}/etc/*", ["a/etc/*", "/etc/*"]))
@example((".{a,}./*", [".a./*", "../*"]))
@example(("{.,a}{.,a}/*", ["../*", ".a/*", "a./*", "aa/*"]))
def test_no_expansion_of_a_pattern_that_passes_leaves_the_workspace(workspace, glob):
    pattern, expansions = glob
    if described(workspace, "Glob", {"pattern": pattern}).harmless:
        assert not [each for each in expansions if each.startswith(("/", "~/")) or ".." in each.split("/")]


@pytest.mark.parametrize(
    "pattern",
    ["**/*.{test,spec}.{js,ts}", "{src,lib}/**/*.py", "*{.py,.md}", "a{,s}/*", ".{a,b}rc", "{src,tests}/*.py{,i}"],
)
def test_everyday_braces_need_no_approval(workspace, pattern):
    assert described(workspace, "Glob", {"pattern": pattern}).harmless


def test_a_pattern_too_long_to_read_quickly_waits(workspace):
    assert described(workspace, "Glob", {"pattern": "a" * 200 + "/*" * 400}).harmless
    assert not described(workspace, "Glob", {"pattern": "a" * 201 + "/*" * 400}).harmless


@fuzz(100)
@given(
    mutations({"allow": ["shell(ls *)"], "deny": "write", "wait_s": 5, "operator_links_run_code": True}, wrong_json)
    | st.fixed_dictionaries({"allow": texts("shell", "read", "*", "(", ")", "[", "oz__", "\n", most=5)}),
    actions,
)
def test_permissions_are_refused_in_words_or_can_be_logged_and_judge_any_call(written, action):
    if permissions := outcome(parse, Permissions, written):
        outcome(check_names, permissions, ["order"])
        assert reloaded(permissions) == permissions
        assert judge(permissions, action, isolated=True, automatic=False) in ("allow", "ask", "deny")


@fuzz(150)
@given(st.lists(rules, max_size=3), rules, actions, st.booleans(), st.booleans())
def test_a_rule_denies_all_that_it_would_allow_whatever_else_is_allowed(others, rule, action, isolated, automatic):
    def by(**permissions):
        return verdict(permissions, action, isolated, automatic)

    assert by(allow=others) != "deny"
    assert by(allow=others, deny=rule) in ("deny", by(allow=others))
    if by() == "ask" and by(allow=rule) == "allow":
        assert by(allow=[*others, rule]) == "allow"
        assert by(allow=[*others, rule], deny=rule, allow_everything_on_this_computer=True) == "deny"


@fuzz(150)
@given(texts(*" ;&|<>`$(){}\n\r\\'\"#", " ", " -l", "rm", "of", most=5))
def test_a_pattern_allows_one_plain_command_and_no_second(rest):
    command = f"ls{rest}"
    if verdict({"allow": "shell(ls *)"}, Action("shell", "Bash", subjects=(command,))) == "allow":
        words = shlex.shlex(command.replace("'", "").replace('"', ""), posix=True, punctuation_chars="();<>|&`$\n")
        words.whitespace, words.whitespace_split, words.commenters = " \t", True, ""
        first, *others = words
        assert first == "ls"
        assert not [word for word in others if word[0] in words.punctuation_chars]


@fuzz(100)
@given(paths)
def test_a_rule_for_a_folder_holds_for_the_file_that_is_really_opened(workspace, path):
    action = described(workspace, "Read", {"path": path})
    found = verdict({"allow": f"read({workspace.parent}/elsewhere/*)", "deny": "read(deep/*)"}, action)
    if found == "allow":
        real = Path(os.path.realpath(workspace / path))
        assert real.is_relative_to(workspace) or real.is_relative_to(workspace.parent / "elsewhere")
        assert not real.is_relative_to(workspace / "deep")
