"""A git repository, mirrored in the cache so that any revision can be resolved and listed."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

from pdfprobe.core.cache.store import get_versions_directory
from pdfprobe.core.file_locks import lock_directory
from pdfprobe.core.serialization import hash_json
from pdfprobe.engines.versions.git import GitClient
from pdfprobe.engines.versions.programs import (
    VersionUnavailableError,
    redact_credentials,
)

SHORT_HASH_LENGTH = 7

_LOCATION = re.compile(
    r"git\+(?P<url>(?:https?|ssh|git|file)://[^/]*/[^@#]+)"
    r"(?:@(?P<revision>[^#\s-][^#\s]*))?(?P<fragment>#subdirectory=\S+)?"
)
_HASH = re.compile(rf"[0-9a-f]{{{SHORT_HASH_LENGTH},64}}")
_ABBREVIATED_HASH = re.compile(r"(?:.+-g)?[0-9a-fA-F]{4,64}")
_REVISION = re.compile(r"(?P<name>[^~^]*)(?P<suffix>.*)")
_OBJECT_FORMAT_BY_HASH_LENGTH = {40: "sha1", 64: "sha256"}
_MIRROR_REFSPECS = "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"
# The mirror's namespace for revisions that are neither branches nor tags.
_REQUESTED_REFS = "refs/requested"
# The refs that a name can mean, in the order of gitrevisions(7).
_REF_PATTERNS = "{}", "refs/{}", "refs/tags/{}", "refs/heads/{}", "refs/remotes/{}"
_SHALLOW_ADVICE = "the repository is a shallow clone: run `git fetch --unshallow` in it"


class Repository:
    """A remote repository and one of its revisions."""

    def __init__(self, location: str):
        """Parse `location`, which is `git+URL[@REVISION][#subdirectory=DIRECTORY]`."""
        match = _LOCATION.fullmatch(location)
        if not match:
            raise VersionUnavailableError(
                "expected git+URL@REVISION, with an https, ssh or file URL"
            )
        self._url: str = match["url"]
        self._revision: str = match["revision"] or "HEAD"
        self.fragment: str = match["fragment"] or ""
        self._git = GitClient(self._url)
        url_hash = hash_json(redact_credentials(self._url))[:20]
        self._mirror = get_versions_directory() / f"git-{url_hash}"

    def resolve_commit(self, *, with_history: bool = False) -> str:
        """Return the hash of the commit that the revision currently names.

        With `with_history`, a shallow mirror is deepened even if it has that commit.
        """
        with lock_directory(self._mirror, wait=True):
            # Only a hash can be resolved without a fetch: a branch or a tag may have moved.
            if _HASH.fullmatch(self._revision) and not (
                with_history and self._read_shallow_roots()
            ):
                commit = self._find_commit(self._revision)
                if commit and commit.startswith(self._revision):
                    return commit
            if commit := self._fetch_revision():
                return commit
            hint = self._describe_shallowness()
        raise VersionUnavailableError(f"the repository has no revision {self._revision!r}{hint}")

    def get_remote_location(self, commit: str) -> str:
        """Return the location of `commit` in the remote repository, including any credentials."""
        return f"git+{self._url}@{commit}{self.fragment}"

    def check_out_commit(self, commit: str, directory: Path) -> Path:
        """Create a work tree of `commit` and its submodules, and return the project's directory."""
        self._initialize_repository(directory, commit)
        git_directory = directory / ".git"
        # Some builds take their version from git, so the work tree gets the history and the tags.
        with lock_directory(self._mirror, wait=True):
            (git_directory / "objects/info/alternates").write_bytes(bytes(self._mirror / "objects"))
            if self._read_shallow_roots():
                shutil.copy(self._mirror / "shallow", git_directory)
            tag_format = "--format=%(objectname) %(refname)"
            tags = self._run_git("for-each-ref", tag_format, "refs/tags")
            (git_directory / "packed-refs").write_bytes(os.fsencode(tags))
        self._git.run_command("-C", directory, "checkout", "--quiet", "--detach", commit)
        if (directory / ".gitmodules").exists():
            # A relative submodule URL is resolved against that of `origin`.
            self._git.run_command("-C", directory, "remote", "add", "origin", self._git.url)
            self._git.run_command(
                "-C", directory, "submodule", "--quiet", "update", "--init", "--recursive"
            )
        subdirectory = unquote(self.fragment.partition("=")[2])
        project = Path(os.path.normpath(directory / subdirectory))
        if not (project.is_relative_to(directory) and project.is_dir()):
            raise VersionUnavailableError(f"the commit has no subdirectory {subdirectory!r}")
        return project

    def list_commits(self, old: str, new: str) -> list[tuple[str, str]]:
        """Return the hash and subject of each commit after `old` up to `new`, oldest first.

        Only first parents are followed, so a merge commit represents its whole branch.
        """
        if not self._find_commit(old) or self._run_git("rev-list", "-1", f"{new}..{old}"):
            raise VersionUnavailableError(
                f"{old[:SHORT_HASH_LENGTH]} is not an ancestor of {new[:SHORT_HASH_LENGTH]}"
                + self._describe_shallowness()
            )
        commit_range = f"{old}..{new}"
        if self._read_shallow_roots() & set(self._run_git("rev-list", commit_range).split()):
            raise VersionUnavailableError(f"commits before NEW are missing; {_SHALLOW_ADVICE}")
        descendants = set(self._run_git("rev-list", "--ancestry-path", commit_range).split())
        log_options = "-z", "--no-show-signature", "--first-parent", "--reverse", "--format=%H %s"
        commits = []
        for record in self._run_git("log", *log_options, commit_range).split("\0"):
            commit, _, subject = record.partition(" ")
            if commit in descendants:
                commits.append((commit, subject))
        return commits

    def _find_commit(self, revision: str) -> str | None:
        try:
            output = self._run_git("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")
        except VersionUnavailableError:
            return None
        return output.strip()

    def _fetch_revision(self) -> str | None:
        """Update the mirror, and return the commit of the revision, or None if there is none."""
        match = _REVISION.fullmatch(self._revision)
        assert match
        name = "HEAD" if match["name"] == "@" else match["name"]
        # A name is resolved by the remote. git can skip the update of a mirrored ref and exit 0.
        lines = self._git.run_command("ls-remote", self._git.url).splitlines()
        hash_by_ref = {
            ref: object_hash for object_hash, ref in (line.split("\t") for line in lines)
        }
        if not hash_by_ref:
            return None
        self._update_mirror(example_hash=next(iter(hash_by_ref.values())))
        refs = (pattern.format(name) for pattern in _REF_PATTERNS)
        ref = next((ref for ref in refs if ref in hash_by_ref), None)
        if not ref and not _ABBREVIATED_HASH.fullmatch(name):
            return None
        object_name = hash_by_ref[ref] if ref else name
        # The mirror omits commits on no branch, such as a pull request's or a detached HEAD.
        if not self._find_commit(object_name) or (ref and self._read_shallow_roots()):
            is_full_hash = len(name) in _OBJECT_FORMAT_BY_HASH_LENGTH
            source = ref or (name if is_full_hash else "HEAD")
            if source == name or source in hash_by_ref:
                self._fetch_refs(f"+{source}:{_REQUESTED_REFS}/{hash_json(source)}")
        return self._find_commit(object_name + match["suffix"])

    def _update_mirror(self, example_hash: str) -> None:
        """Fetch all branches and tags. `example_hash` is any hash in the remote's object format."""
        # Only a killed git can have left lock files, and they would block every later command.
        for stale_lock in self._mirror.glob("**/*.lock"):
            stale_lock.unlink()
        try:
            self._initialize_repository(self._mirror, example_hash, "--bare")
        except VersionUnavailableError:
            # The remote was replaced by one with another object format. The directory is the lock.
            for entry in self._mirror.iterdir():
                if entry.is_dir():
                    shutil.rmtree(entry)
                else:
                    entry.unlink()
            self._initialize_repository(self._mirror, example_hash, "--bare")
        self._fetch_refs("--prune", *_MIRROR_REFSPECS)

    def _initialize_repository(self, directory: Path, example_hash: str, *options: str) -> None:
        object_format = _OBJECT_FORMAT_BY_HASH_LENGTH[len(example_hash)]
        # `check_out_commit` writes `packed-refs`, which only this ref format reads.
        self._git.run_command(
            *("-c", "init.defaultRefFormat=files", "init", "--quiet", "--template="),
            *(f"--object-format={object_format}", *options, str(directory)),
        )

    def _fetch_refs(self, *arguments: str) -> None:
        depth_option = "--unshallow" if self._read_shallow_roots() else "--update-shallow"
        options = "--quiet", "--no-write-fetch-head", "--no-auto-gc", depth_option
        self._run_git("fetch", *options, self._git.url, *arguments)

    def _read_shallow_roots(self) -> set[str]:
        """Return the commits whose parents the mirror lacks."""
        path = self._mirror / "shallow"
        return set(path.read_text().split()) if path.exists() else set()

    def _describe_shallowness(self) -> str:
        return f"; {_SHALLOW_ADVICE}" if self._read_shallow_roots() else ""

    def _run_git(self, *arguments: str) -> str:
        return self._git.run_command(f"--git-dir={self._mirror}", *arguments)
