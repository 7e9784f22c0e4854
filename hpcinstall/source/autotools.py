"""A ./configure script, or the configure.ac that it is made from: its options, as its help describes them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from hpcinstall.source.listing import Listing
from hpcinstall.source.model import Demand, Setting, Source, Switch, Use
from hpcinstall.source.readings import Reading, Script, plain_name
from hpcinstall.source.vocabulary import vocabulary

# In the help, in AS_HELP_STRING, and in the `case` of a script written by hand.
_OPTION = r"(?:^\s*|[\[(|]\s*)--(with|enable|without|disable)-([\w-]+)(?:(?:[\[(]|@<:@)?=([^\s\],)]*))?"
_DECLARED = r"AC_ARG_(WITH|ENABLE)\(\s*\[?([\w-]+)"
_A_FOLDER = re.compile(r"dir|path|prefix|root|home|location|^\*$", re.IGNORECASE)
_VERSION_FOUND = r"""^PACKAGE_VERSION='(.*)'|AC_INIT\([^,)]*,\s*\[?(\d[\w.]*)"""


def with_configure_script(source: Source, top: str, listing: Listing) -> tuple[Source, list[Script], list[Reading]]:
    has_script = os.path.isfile(f"{top}/configure")
    files = [f"{top}/configure"] if has_script else listing.own(r"configure\.(ac|in)|.*\.m4", top)
    scripts = [Script.of(file, listing) for file in files]
    options = dict(reversed([option for script in scripts for option in _options(script)]))
    switches, unclear, settings, uses = [], [], [], []
    for component, signs in vocabulary().components.items():
        for name, (argument, place) in options.items():
            if switch := _switch(component, name, argument, place):
                switches.append(switch)
            elif value := _location(component, name):
                settings.append(Setting(component, name, value, place, "configure"))
            elif not argument and name.startswith("--enable") and vocabulary().may_be_switch(name, component):
                unclear.append(Switch(component, name[2:], place, "configure", "yes"))
        # AC_SEARCH_LIBS becomes a loop over ac_lib.
        before = r"-l|AC_CHECK_LIB\(\[?|AC_SEARCH_LIBS\([^,]*,[\s\[]*(\w+ )*|for ac_lib in '' (\w+ )*"
        links = rf"({before})({'|'.join(signs.files)})\b"
        programs = [rf"{re.escape(name)}(?!\*)" for name in signs.programs]  # libtool has a case for nvcc*
        places = (script.place_of("|".join([links, *programs])) for script in scripts)
        if place_of_use := next(filter(None, places), None):
            uses.append(Use(component, place_of_use, required=False, is_firm=False))

    readings = [Reading(name, "configure", place) for name, (_, place) in options.items()]
    for script in scripts:
        precious = r"AC_ARG_VAR\(\s*\[?(\w+)|^ac_precious_vars='([^']*)|\$\{?((?:BLAS|LAPACK)_LIBS)\b"
        for match, place, _ in script.find(precious):
            names = (match[1] or match[2] or match[3]).split()
            readings += (Reading(name, "environment", place, is_tested=False) for name in names)
    version = next((m[1] or m[2] for script in scripts for m, _, _ in script.find(_VERSION_FOUND)), None)
    source = replace(source, version=source.version or plain_name(version)).plus(
        switches=switches,
        unclear_switches=unclear,
        settings=settings,
        uses=uses,
        demands=[] if has_script else [Demand("program", "autoreconf", listing.relative(files[0]))],
        bootstrap=() if has_script else _bootstrap(top),
    )
    return source, scripts, readings


def _options(script: Script) -> Iterator[tuple[str, tuple[str, str]]]:
    """Each under its name that turns it on, with its argument in the help and its place. The telling ones first."""
    found = [(m[1], m[2], m[3] or "", place) for m, place, _ in script.find(_OPTION)]
    found += [(m[1].lower(), m[2], "", place) for m, place, _ in script.find(_DECLARED)]
    for verb, name, argument, place in sorted(found, key=lambda option: not option[2]):
        yield f"--{'with' if verb.startswith('with') else 'enable'}-{name.replace('_', '-')}", (argument, place)


def _switch(component: str, option: str, argument: str, place: str) -> Switch | None:
    if (rule := vocabulary().switches.get(option)) and component in rule.components:
        return Switch(component, option, place, "configure", rule.value, "no")
    if not vocabulary().names("--(with|enable)-(lib)?WORD", option, component):
        return None
    value = "yes"
    if _A_FOLDER.search(argument):
        value = "{usual_root}"
    elif component == "lapack" and option.startswith("--with"):  # as the autoconf archive's AX_BLAS takes it
        value = "{link_flags}"
    return Switch(component, option, place, "configure", value, "no")


def _location(component: str, option: str) -> str | None:
    name = option.removeprefix("--with-").replace("-", "_")
    places = (
        value for pattern, value in vocabulary().locations.items() if vocabulary().names(pattern, name, component)
    )
    return next(places, None) if option.startswith("--with-") else None


def _bootstrap(top: str) -> tuple[str, ...]:
    own = next((name for name in ("autogen.sh", "bootstrap", "bootstrap.sh") if os.path.isfile(f"{top}/{name}")), None)
    return ("env", "NOCONFIGURE=1", "bash", f"./{own}") if own else ("autoreconf", "--force", "--install")
