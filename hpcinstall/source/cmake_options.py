"""What a CMake project lets its user set, and what holds if they do not."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from hpcinstall.source.cmake_uses import is_side_file
from hpcinstall.source.cmake_walk import Command
from hpcinstall.source.model import Guard, cmake_truth


def find_options(commands: Sequence[Command]) -> dict[str, Command]:
    """Each option's first declaration, also through a project's own wrapper such as foo_option()."""
    options: dict[str, Command] = {}
    declarations = filter(_declares_an_option, commands)
    # One that overrules the user in some special case is a last resort.
    for command in sorted(declarations, key=lambda c: "FORCE" in c.arguments and any(c.guards)):
        options.setdefault(command.arguments[0], command)
    return options


def trusted_defaults(options: Mapping[str, Command], commands: Sequence[Command]) -> dict[str, bool]:
    """Those that are plainly stated, hold wherever they are tested, and are not changed by the project's own logic."""
    unsure = set()
    for command in (c for c in commands if c.arguments and c.name in ("set", "option")):
        first = options.get(command.arguments[0])
        is_idle = first and command.name == "option" and (not first.guards or _default(command) == _default(first))
        if command != first and not is_idle:
            unsure.add(command.arguments[0])
    # Where its declaration is not reached, an option is off, whatever its default.
    conditions = {name: set(c.guards) for name, c in options.items() if c.guards and _default(c)}
    for guards in {command.guards for command in commands}:
        unsure.update(g.variable for g in guards if g.variable and not conditions.get(g.variable, set()) <= {*guards})
    has_ctest = any(command.name == "include" and command.arguments == ("CTest",) for command in commands)
    defaults = {"BUILD_TESTING": True} if has_ctest and "BUILD_TESTING" not in {*unsure, *options} else {}
    for name, command in options.items():
        if name not in unsure and not is_side_file(command) and (default := _default(command)) is not None:
            defaults[name] = default
    return defaults


def off_by_default(options: Mapping[str, Command]) -> set[str]:
    """Whether or not the default can be trusted."""
    return {name for name, command in options.items() if command.name == "option" and _default(command) is False}


def with_relays_resolved(commands: Sequence[Command]) -> list[Command]:
    """A flag that is forced on under one option, and set nowhere else, stands for that option."""
    setters = defaultdict(list)
    for command in commands:
        if command.arguments and (command.name == "set" or command.name.endswith("option")):
            setters[command.arguments[0]].append(command)
    relays = {
        name: only.guards[0]
        for name, (only, *others) in setters.items()
        if not others and "FORCE" in only.arguments and _default(only) and len(only.guards) == 1
    }

    def resolved(guard: Guard) -> Guard:
        behind = relays.get(guard.variable or "")
        return Guard(behind.variable, behind.wanted == guard.wanted) if behind and behind.variable else guard

    return [replace(c, guards=tuple(map(resolved, c.guards))) for c in commands] if relays else list(commands)


def fallbacks(commands: Sequence[Command]) -> Iterator[Command]:
    """Each set() that gives a variable its first value, after asking whether the user has given one."""
    asked, already_set = set(), set()
    for command in commands:
        if command.name == "if" and len(names := set(command.arguments) - {"NOT", "DEFINED"}) == 1:
            asked |= names
        elif command.name == "set" and command.arguments:
            if command.guards and command.arguments[0] in asked and command.arguments[0] not in already_set:
                yield command
            already_set.add(command.arguments[0])


def _declares_an_option(command: Command) -> bool:
    arguments = command.arguments
    is_cached_bool = command.name == "set" and ("CACHE", "BOOL") in zip(arguments, arguments[1:])
    return bool(arguments) and (command.name.endswith("option") or is_cached_bool)


def _default(command: Command) -> bool | None:
    value = "".join(command.arguments[1:2] if command.name == "set" else command.arguments[2:3])
    return cmake_truth(value) if command.name in ("option", "set") and "$" not in value else None
