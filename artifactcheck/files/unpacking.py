"""Writes an archive's members into a folder: within the limits, never outside it, and without their modes or times."""

import filecmp
import os
import posixpath
import shutil
from pathlib import Path
from typing import IO

from artifactcheck.files.archive_members import BLOCK, DAMAGE, Member, Refusal, members_of, past_the_limit
from artifactcheck.model import limits
from artifactcheck.model.errors import ArtifactCheckError
from artifactcheck.model.regexes import lazy_regex

_ABSOLUTE = lazy_regex(r"[/\\]|[A-Za-z]:[/\\]")  # /etc/x or C:\x
_SEPARATOR = lazy_regex(r"[/\\]")


def unpack(archive: Path, folder: Path) -> None:
    """Unpack `archive` into a new `folder`, whose new parent only the user can enter."""
    name = f"the archive {archive.as_posix()}"
    writer = _Writer(folder, limits.unpacked_bytes(archive.stat().st_size))
    try:
        folder.parent.mkdir(mode=0o700)
        folder.mkdir()
        for member in members_of(archive, writer.most_bytes):
            writer.add(member)
        writer.make_links()
    except Refusal as refusal:
        raise ArtifactCheckError(f"{name} {refusal}", "Pack it again, or name the build's folder.") from None
    except DAMAGE as error:
        message = f"{name} is cut short, damaged or of another format: {str(error) or 'it ends inside a member'}"
        raise ArtifactCheckError(message, "Download or pack it again.") from None
    except OSError as error:
        advice = "It must be readable, and fit into the folder for temporary files, which TMPDIR sets."
        raise ArtifactCheckError(f"{name} cannot be unpacked: {error.strerror}", advice) from None


class _Writer:
    def __init__(self, root: Path, most_bytes: int) -> None:
        self.most_bytes = most_bytes
        self._root = root
        self._bytes = self._entries = 0
        self._folders = {root}
        self._links: dict[Path, Member] = {}

    def add(self, member: Member) -> None:
        self._count_entry()
        if member.kind == "folder" and not member.name.strip("/"):  # some tools list the top as /
            return
        path = self._path_of(member.name)
        try:
            self._make_folder(path if member.kind == "folder" else path.parent)
            if member.content:
                self._write(path, member, member.content, member.size)
            elif member.kind == "hard link":
                self._copy(path, member)
            elif member.kind == "link":
                self._add_link(path, member)
            elif member.kind == "special":
                raise Refusal(f"holds {member.name}, a special file such as a pipe or a device")
        except (FileExistsError, NotADirectoryError):
            raise Refusal(f"holds {member.name}, and a file with the name of one of its folders") from None

    def _count_entry(self) -> None:
        self._entries += 1
        if self._entries > limits.FILES:
            raise Refusal(f"holds more than the limit of {limits.FILES:,} members")

    def _path_of(self, name: str) -> Path:
        path, parts = self._root / name, _SEPARATOR.split(name)
        if _ABSOLUTE.match(name) or ".." in parts or not path.is_relative_to(self._root):
            raise Refusal(f"holds {name}, a path that leaves it")
        if len(parts) > limits.NESTING:
            raise Refusal(f"holds {name}, which lies deeper than the limit of {limits.NESTING} folders")
        return path

    def _make_folder(self, folder: Path) -> None:
        if folder in self._folders or folder == self._root.parent:
            return
        if folder.parent not in self._folders:
            self._count_entry()  # one name can imply a hundred folders
            self._make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        self._folders.add(folder)

    def _write(self, path: Path, member: Member, content: IO[bytes], size: int) -> None:
        """Write one file. `size` can be trusted: neither zipfile nor tarfile yields more than it states."""
        self._bytes += max(size, 0)
        if self._bytes > self.most_bytes:
            raise past_the_limit(self.most_bytes)
        is_repeat = path.exists()
        target = self._root.with_name("repeat") if is_repeat else path
        with open(target, "wb") as file:
            shutil.copyfileobj(content, file, BLOCK)
        if is_repeat:
            filecmp.clear_cache()
            if not filecmp.cmp(target, path, shallow=False):
                raise _duplicate_error(member)

    def _copy(self, path: Path, member: Member) -> None:
        original = self._path_of(member.target)
        if original in self._links:
            self._add_link(path, member._replace(target=self._links[original].target))
        elif original.is_file():
            with open(original, "rb") as content:
                self._write(path, member, content, original.stat().st_size)
        else:
            raise Refusal(f"holds {member.name}, a hard link to {member.target}, which is no earlier file of it")

    def _add_link(self, path: Path, member: Member) -> None:
        reached = posixpath.normpath(posixpath.join(posixpath.dirname(member.name), member.target))
        if _ABSOLUTE.match(member.target) or reached.partition("/")[0] == "..":
            raise _escaping_link_error(member)
        if self._links.setdefault(path, member).target != member.target:
            raise _duplicate_error(member)

    def make_links(self) -> None:
        """Create the symbolic links. Call it last, so that nothing is written through one."""
        for path, member in self._links.items():
            if os.path.lexists(path):
                raise _duplicate_error(member)
            path.symlink_to(member.target)
        for path, member in self._links.items():
            if not Path(os.path.realpath(path)).is_relative_to(self._root):
                raise _escaping_link_error(member)


def _duplicate_error(member: Member) -> Refusal:
    return Refusal(f"holds {member.name} twice, with different contents, so what ships depends on who unpacks it")


def _escaping_link_error(member: Member) -> Refusal:
    return Refusal(f"holds {member.name}, a link that leaves it")
