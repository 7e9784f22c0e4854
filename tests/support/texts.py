"""Seeded texts that are special to some language."""

import random

_random = random.Random(2)
PIECES = [*" '\"$`#%;\\\n]=[()*é", "${HOME}", "$(id)", "]]", "]=]", "@A@", "{", "}", "%j", "~", "1"]
HOSTILE = ["".join(_random.choices(PIECES, k=_random.randint(1, 6))) for _ in range(200)]
