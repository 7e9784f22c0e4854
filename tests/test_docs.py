import re
import subprocess
import sys

from hpcinstall.cli import main
from hpcinstall.finding_ids import FINDING_IDS
from tests.support.samples import CHECKOUT


def test_the_table_of_finding_ids_has_those_of_the_code_and_no_more():
    files = [*(CHECKOUT / "hpcinstall").rglob("*.py"), *(CHECKOUT / "templates").rglob("*.*")]
    files += (CHECKOUT / "hpcinstall/explain").rglob("*.yaml")
    code = "\n".join(file.read_text(encoding="utf-8") for file in files if file.name != "finding_ids.py")
    pattern = r'(?:(?:Finding|Problem|refusal)\(\s*"|^ *(?:fail|add_error) )(\w+(?:-\w+)+)'
    assert {"no-gpu-detected", "time-limit", "cmake-too-new"} <= set(re.findall(pattern, code, re.M)) <= {*FINDING_IDS}
    assert [name for name in FINDING_IDS if name not in code and not name.endswith("-not-found")] == []


def test_the_page_of_findings_is_made_from_that_table():
    made = subprocess.run([sys.executable, CHECKOUT / "scripts/write-findings-doc", "-"], capture_output=True).stdout
    assert made == (CHECKOUT / "docs/findings.md").read_bytes(), "run scripts/write-findings-doc"


def test_every_command_and_option_is_documented():
    words = set(re.findall(r"[\w-]+", (CHECKOUT / "docs/commands.md").read_text(encoding="utf-8")))
    for name, command in {"hpcinstall": main, **main.commands, **main.commands["site"].commands}.items():
        assert name in words
        for parameter in command.params:
            assert parameter.param_type_name == "argument" or words & set(parameter.opts), parameter.opts
