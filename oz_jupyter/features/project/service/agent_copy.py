"""One attempt's copy of the project: sets the agent's workspace to it, and finds what the agent has changed."""

from collections.abc import Collection

from oz_jupyter.backends.harness.gate import is_configuration
from oz_jupyter.core.errors import OzError
from oz_jupyter.core.parts import ChangePart
from oz_jupyter.core.settings.backend import Backend
from oz_jupyter.core.state.session import SessionState
from oz_jupyter.features.project.changes import contents_of
from oz_jupyter.features.project.contents import Listing, ListingChange, changed
from oz_jupyter.features.project.ignoring import IgnoreRules, is_ignore_file
from oz_jupyter.features.project.limits import (
    LARGEST_FILE,
    LARGEST_PROJECT,
    MOST_FILES,
    check_path,
    check_size,
    check_totals,
    folders_of,
)
from oz_jupyter.features.project.state import Project, change_as_listing, change_in, store_of
from oz_jupyter.runner.workspace import Scan, Workspace


class AgentCopy:
    """The files that one attempt begins with, and what its file tools have done to them."""

    def __init__(
        self,
        session: SessionState,
        project: Project,
        backend: Backend,
        workspace: Workspace | None,
        carried: ChangePart | None = None,
    ) -> None:
        """`carried` is a change that the attempt reviews or revises, and so has in its files."""
        self.project = project
        self.carried = carried
        self._backend = backend
        self.files: Listing = changed(project.files, change_as_listing(self.carried))
        self.written: dict[str, bytes | None] = {}
        self._session = session
        self._workspace = workspace
        if workspace:
            self.files = changed(self.files, self._withheld())
        self._folders: set[str] = set()
        self._own: Collection[str] = ()
        """Beside a task's `files`: those of the workspace that are the agent's alone."""

    async def catch_up(self) -> bool:
        """Write the files that differ from what the workspace last had. Return False if that is not known."""
        if self._workspace is None or (seen := self._workspace.last_seen) is None:
            return False
        gone = seen.keys() - self.files.keys()
        stale = dict.fromkeys(gone and gone & self._ever_had()) | dict(self.files.items() - seen.items())
        await self._workspace.write(contents_of(self._session, stale))
        return True

    async def lay_out(self) -> None:
        """Make the workspace hold these files, whatever has happened to it."""
        if self._workspace is None:
            return
        innermost = {path[: path.rfind("/") + 1] for path in self.files}
        self._folders = {folder for start in innermost for folder in folders_of(start)}
        found, others = await self._workspace.scan(self._folders, LARGEST_FILE)
        strays = [*(path for path in found if path not in self.files), *others]
        if self.project.folder:
            rules = self._rules({}) if strays else None
            strays = [path for path in strays if rules and not rules.ignores(path)]
        else:
            once = self._ever_had()
            self._own, strays = set(strays) - once, [path for path in strays if path in once]
        stale = {path: version for path, version in self.files.items() if found.get(path) != version}
        await self._workspace.write(dict.fromkeys(strays) | contents_of(self._session, stale))

    async def changes(self, *, on_disk: bool) -> dict[str, bytes | None]:
        """Return what the agent has changed, by tool or by shell. Raises `OzError` past a limit."""
        changes = (await self._on_disk(self._workspace) if self._workspace and on_disk else {}) | self.written
        added = [path for path in self.written if path not in self.files]
        rules = self._rules(changes) if added else None
        ignored = {path for path in added if rules and rules.ignores(path)}
        return {path: content for path, content in changes.items() if path not in ignored}

    async def _on_disk(self, workspace: Workspace) -> dict[str, bytes | None]:
        folders, ignore_files = set(self._folders), dict[str, bytes | None]()
        while True:
            scan = await workspace.scan(folders, LARGEST_FILE)
            differing = [path for path, version in scan.files.items() if self.files.get(path) != version]
            unread = [path for path in differing if is_ignore_file(path) and path not in ignore_files]
            ignore_files |= await workspace.read(unread, LARGEST_FILE, LARGEST_PROJECT)
            ignore_files |= dict.fromkeys(filter(is_ignore_file, self.files.keys() - scan.files.keys()))
            new = [path for path in (*differing, *scan.others) if path not in self.files and path not in self._own]
            rules = self._rules(ignore_files) if new else None
            taken = {path for path in new[: 10 * MOST_FILES] if rules and self._takes(rules, path)}
            check_totals(len(new) if len(new) > 10 * MOST_FILES else len(taken) + len(folders - self._folders), 0)
            if not (unseen := {path[:-1] for path in taken if path.endswith("/")} - folders):
                break
            folders |= unseen
        wanted = [path for path in differing if path in self.files or path in taken]
        for path in wanted:
            check_path(path)
            if not scan.files[path]:
                raise OzError(f"{path} is over the {LARGEST_FILE // 10**6} MB that a project's file may have.")
        contents = await workspace.read(wanted, LARGEST_FILE, LARGEST_PROJECT)
        check_totals(len(contents), sum(map(len, contents.values())))
        for path, content in contents.items():
            check_size(path, len(content))
        return dict.fromkeys(self._deleted(scan)) | contents

    def _ever_had(self) -> set[str]:
        sent = {path for turn in self._session.turns.values() for path in _paths_in(change_in(turn.reply.shown))}
        return {*self.project.start, *self.project.changed_since(0), *sent}

    def _takes(self, rules: IgnoreRules, path: str) -> bool:
        """Beside a task's `files`, an agent's new file is its scratch work, unless the task's code could import it."""
        return not rules.ignores(path) and (bool(self.project.folder) or path.endswith((".py", "/")))

    def _deleted(self, scan: Scan) -> list[str]:
        """A file that the agent has put a link or a device in the place of counts as unchanged."""
        odd, gone = set(scan.others), self.files.keys() - scan.files.keys()
        return [path for path in sorted(gone) if odd.isdisjoint((path, *folders_of(path)))]

    def _rules(self, changes: dict[str, bytes | None]) -> IgnoreRules:
        store = store_of(self._session)
        present = {path: store.read(version) for path, version in self.files.items() if is_ignore_file(path)}
        latest = (present | changes).items()
        return IgnoreRules({path: content for path, content in latest if content and is_ignore_file(path)})

    def _withheld(self) -> ListingChange:
        """Return the study's own version of each file that a harness could load as its configuration.

        A hook there would run a participant's code past the gate. What this backend wrote has passed that already.
        """
        start, definition = self.project.start, self._backend
        touched = {*self.project.changed_since(0), *_paths_in(self.carried)}
        risky = [path for path in touched if is_configuration(path) and not is_ignore_file(path) and path in self.files]
        attempts = (attempt for turn in self._session.turns.values() for attempt in turn.attempts) if risky else ()
        drafts = (change_in(one.draft) for one in attempts if one.definition == definition and not one.operator)
        own = {file for draft in drafts for file in change_as_listing(draft).items()}
        return {path: start.get(path) for path in risky if (path, self.files[path]) not in own}


def _paths_in(change: ChangePart | None) -> list[str]:
    return list(change_as_listing(change))
