"""What a CMake project needs from outside: packages that the catalog does not know, and downloads."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import takewhile

from hpcinstall.source.cmake_uses import is_side_file
from hpcinstall.source.cmake_walk import Command
from hpcinstall.source.model import Download, Prerequisite
from hpcinstall.source.vocabulary import vocabulary

_KEYWORD = re.compile(r"HINTS|PATHS|PATH_SUFFIXES|DOC|REQUIRED|NO_\w+|NAMES_PER_DIR|ENV|QUIET|IMPORTED_TARGET|GLOBAL")
_SEARCH = re.compile(r"^\s*find_(library|path)\s*\(\s*\S+([^)]*)\)", re.IGNORECASE | re.MULTILINE)
_PLACE_ENDINGS = ("dir", "root", "root_dir", "include_dir", "includedir")
# With these, a declaration does more than unpack a tree, or may not download at all.
_MORE_THAN_A_TREE = {"PATCH_COMMAND", "DOWNLOAD_COMMAND", "FIND_PACKAGE_ARGS", "SOURCE_DIR", "DOWNLOAD_NO_EXTRACT"}


def find_prerequisites(commands: Sequence[Command], find_modules: Mapping[str, str]) -> Iterator[Prerequisite]:
    """`find_modules` are the texts of the project's own, by package in lower case."""
    signs = vocabulary().components.values()
    known = {name.lower() for s in signs for name in (*s.packages, *s.vendor_packages, *s.files)} | {"torch", "pytorch"}
    brought = {c.arguments[0].lower() for c in commands if c.name.startswith(("fetchcontent_", "cpm")) and c.arguments}
    changed = {word.lower() for c in commands if c.name in ("set", "list") for word in c.arguments[:2]}
    for command in commands:
        arguments = command.arguments
        if "REQUIRED" not in arguments or is_side_file(command):
            continue
        # Where the project says where to look, only CMake can tell what is there.
        is_steered = not {"HINTS", "PATHS", "NAMES" if command.name == "find_package" else ""}.isdisjoint(arguments)
        is_steered |= not changed.isdisjoint(["cmake_prefix_path", "cmake_library_path", "env{pkg_config_path}"])
        for name, files in _sought(command, find_modules):
            if name.lower() not in known | brought and re.fullmatch(r"[\w.+-]+", name):
                is_blind = is_steered or not changed.isdisjoint(f"{name.lower()}_{end}" for end in _PLACE_ENDINGS)
                is_package = command.name == "find_package"
                yield Prerequisite(name, command.location, command.guards, () if is_blind else files, is_package)


def find_downloads(commands: Sequence[Command], off_by_default: Collection[str]) -> Iterator[Download]:
    seen = set()
    for command in commands:
        if command.name != "fetchcontent_declare" or not command.arguments:
            continue
        name, given = command.arguments[0], dict(zip(command.arguments, command.arguments[1:]))
        url, ref = given.get("GIT_REPOSITORY") or given.get("URL"), given.get("GIT_TAG", "").removeprefix("origin/")
        checksum = given.get("URL_HASH") or (f"MD5={given['URL_MD5']}" if "URL_MD5" in given else None)
        is_known = url and "$" not in f"{name}{url}{ref}{checksum}" and re.match(r"\w+://|[\w.-]+@", url)
        if url and is_known and _MORE_THAN_A_TREE.isdisjoint(command.arguments) and (name, command.guards) not in seen:
            seen.add((name, command.guards))  # the first declaration wins
            git_ref = ref if "GIT_REPOSITORY" in given else None
            options = tuple(
                g.variable for g in command.guards if g.variable and g.wanted and g.variable in off_by_default
            )
            yield Download(name, url, command.location, command.guards, git_ref, checksum, options)


def _sought(command: Command, find_modules: Mapping[str, str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    first, rest = command.arguments[0], command.arguments[1:]
    if command.name == "find_package":
        files = [f"{first}Config.cmake", f"{first.lower()}-config.cmake"]
        if (module := find_modules.get(first.lower())) and {"CONFIG", "NO_MODULE"}.isdisjoint(rest):
            searches = [(kind.lower(), _names(text.replace('"', "").split())) for kind, text in _SEARCH.findall(module)]
            inside = [_file(kind, name) for kind, names in searches for name in names]
            # A module that names folders of its own, or asks a program, may find what we cannot.
            is_plain = inside and "$" not in "".join(inside) and not re.search(r"execute_process|SOURCE_DIR", module)
            files = [*inside, f"{first.lower()}.pc", *files] if is_plain else []
        elif header := vocabulary().package_headers.get(first.lower()):
            files = [header]
        yield first, tuple(files)
    elif command.name in ("find_library", "find_path") and (names := _names(rest)):
        yield names[0], tuple(_file(command.name[5:], name) for name in names)
    elif command.name == "pkg_check_modules":
        modules = (re.split("[<>=]", word)[0] for word in rest if not _KEYWORD.fullmatch(word))
        yield from ((module, (f"{module}.pc",)) for module in modules if module[:1].isalpha())


def _names(arguments: Sequence[str]) -> list[str]:
    """Those that a find_library or find_path looks for; without NAMES, all but the first are folders."""
    if "NAMES" not in arguments:
        return list(arguments[:1])
    return list(takewhile(lambda word: not _KEYWORD.fullmatch(word), arguments[arguments.index("NAMES") + 1 :]))


def _file(kind: str, name: str) -> str:
    return f"lib{name}.*" if kind == "library" and not re.search(r"\.(so|a)\b", name) else name
