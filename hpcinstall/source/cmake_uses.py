"""Which components a CMake project uses, and which of its options switch them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from hpcinstall.source.cmake_walk import Command
from hpcinstall.source.model import Switch, Use
from hpcinstall.source.vocabulary import Signs, is_in, vocabulary

_NAMING_FILES = ("find_library", "find_path", "find_file", "target_link_libraries", "link_libraries")
_ASKING_PKG_CONFIG = ("pkg_check_modules", "pkg_search_module")


def is_side_file(command: Command) -> bool:
    return vocabulary().is_side(command.file)


def find_uses(commands: Sequence[Command]) -> Iterator[Use]:
    # A name on a link line may be a target that the project makes, or that a package brings.
    targets = {c.arguments[0].lower() for c in commands if c.arguments and c.name.endswith(("_library", "_package"))}
    for command in commands:
        for component, signs in vocabulary().components.items():
            required = _is_required(command, signs)
            if required is not None:
                package = command.arguments[0] if command.name == "find_package" else None
                is_own = not is_side_file(command)
                required = is_own and (required or _links_by_name(command, signs, targets))
                yield Use(component, command.location, required, command.guards, package, is_firm=is_own)


def _links_by_name(command: Command, signs: Signs, targets: Collection[str]) -> bool:
    names = (name.removeprefix("-l") for name in command.arguments[1:] if name not in targets)
    return command.name.endswith("link_libraries") and not set(names).isdisjoint(signs.files)


def find_switches(options: Mapping[str, Command], uses: Sequence[Use]) -> Iterator[Switch]:
    words = vocabulary()
    own = {name: command.location for name, command in options.items() if not is_side_file(command)}
    vendored = {name: c.location for name, c in options.items() if not is_in(c.file, words.test_folders)}
    for component in words.components:
        its_uses = [use for use in uses if use.component == component]
        switches = _switches(component, own, options.keys(), [use for use in its_uses if use.is_firm])
        is_only_vendored = its_uses and all(is_in(use.location, words.vendored_folders) for use in its_uses)
        yield from switches or (_switches(component, vendored, options.keys(), its_uses) if is_only_vendored else ())


def find_toolkit_choices(commands: Sequence[Command], switches: Sequence[Switch]) -> Iterator[Switch]:
    """A cache variable that is compared with a toolkit's name, as in if(GPU_BACKEND STREQUAL "cuda")."""
    words = vocabulary()
    own = [command for command in commands if command.arguments and not is_side_file(command)]
    declaring = (c for c in own if (c.name == "set" and "CACHE" in c.arguments) or "option" in c.name.split("_"))
    cached = {c.arguments[0]: c.location for c in reversed(list(declaring)) if "FORCE" not in c.arguments}
    recased = (re.fullmatch(r"TO\w+ER \$\{(\w+)\} (\w+)", " ".join(c.words)) for c in own if c.name == "string")
    origins = {found[2]: found[1] for found in recased if found}
    tests = (re.findall(r"(\w+)\}? STREQUAL (\w+)", " ".join(c.words)) for c in own if c.name in ("if", "elseif"))
    compared = [(origins.get(name, name), value) for found in tests for name, value in found]
    for component in (name for name, signs in words.components.items() if signs.language):
        choices = {name: value for name, value in compared if name in cached and words.names("WORD", value, component)}
        # USE_GPU leaves open whose GPUs they are.
        is_switched = any(s.component == component and words.names(".*WORD.*", s.variable, component) for s in switches)
        if not is_switched and len(choices) == 1:
            yield from (Switch(component, name, cached[name], on=value, off=None) for name, value in choices.items())


def _switches(
    component: str, declared: Mapping[str, str], all_options: Collection[str], uses: Sequence[Use]
) -> list[Switch]:
    """`declared` are the options that may be its switch, with their places."""
    words = vocabulary()
    guarding = {
        guard.variable: use.location
        for use in reversed(uses)
        for guard in use.guards
        if guard.variable and guard.wanted
    }
    # A project may test USE_X and never declare it.
    places = {**declared, **{name: location for name, location in guarding.items() if name not in all_options}}
    likely = {name for name in declared if name in guarding or name in words.switches}
    names = [
        name
        for name in places
        if words.is_switch(name, component) or (name in likely and words.is_switch_if_guarding(name, component))
    ]
    if not names and len(guesses := [name for name in declared if words.is_switch_if_alone(name, component)]) == 1:
        names = guesses
    return [Switch(component, name, places[name]) for name in names if name not in words.settings]


def _is_required(command: Command, signs: Signs) -> bool | None:
    """None if this command is no use of the component."""
    name, arguments = command.name, command.arguments
    if name in signs.commands:
        return True
    if name in ("project", "enable_language", "check_language"):
        languages = arguments[1:] if name == "project" else arguments
        return name != "check_language" and "OPTIONAL" not in arguments if signs.language in languages else None
    if name == "find_package" and arguments:
        if arguments[0].lower() in map(str.lower, signs.packages):
            return "REQUIRED" in arguments
        return False if arguments[0].lower() in map(str.lower, signs.vendor_packages) else None
    if name in _NAMING_FILES or name in _ASKING_PKG_CONFIG:
        stems = {re.sub(r"^(-l|lib)|(_static)?(\.\w+)*$", "", argument.lower()) for argument in arguments[1:]}
        if not stems.isdisjoint(signs.files):
            return name in _NAMING_FILES and "REQUIRED" in arguments
    return None
