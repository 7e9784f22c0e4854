import re

from hpcinstall.cli import main
from tests.support.samples import CHECKOUT


def test_every_finding_id_in_the_code_is_documented():
    files = [*(CHECKOUT / "hpcinstall").rglob("*.py"), *(CHECKOUT / "templates").iterdir()]
    code = "\n".join(file.read_text(encoding="utf-8") for file in files)
    raised = set(re.findall(r'(?:(?:Finding|refusal)\(\s*"|^ *(?:fail|add_error) )(\w+(?:-\w+)+)', code, re.MULTILINE))
    documented = set(re.findall(r"`([a-z-]+)`", (CHECKOUT / "docs/findings.md").read_text(encoding="utf-8")))
    assert {"no-gpu-detected", "time-limit"} <= raised <= documented


def test_every_command_and_option_is_documented():
    words = set(re.findall(r"[\w-]+", (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")))
    for name, command in main.commands.items():
        assert name in words
        for parameter in command.params:
            assert parameter.param_type_name == "argument" or words & set(parameter.opts), parameter.opts
