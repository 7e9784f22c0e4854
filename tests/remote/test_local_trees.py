import os
import subprocess

import pytest

from hpcinstall.findings import FindingError
from hpcinstall.remote.local_trees import source_tree
from hpcinstall.remote.sending import Parcel
from tests.support.samples import write_files

FILES = {
    ".gitignore": "*.o\n/out\ndata/\n!keep.o\n",
    "src/.gitignore": "!own.o\nmade.c\n",
    **dict.fromkeys(["a.o", "keep.o", "out/x", "src/out/x", "src/own.o", "src/made.c", "src/data/x", "made.c"], ""),
    "build/CMakeCache.txt": "",
    "build/deep/x": "",
}
SENT = [".gitignore", "keep.o", "made.c", "src/.gitignore", "src/out/x", "src/own.o"]
ENV = {"PATH": os.environ["PATH"]}


def git(folder, *arguments):
    line = ["git", "-c", "user.name=t", "-c", "user.email=t@example.org", "-C", folder, *arguments]
    subprocess.run(line, env=ENV, check=True, capture_output=True)


def names(folder, env=ENV):
    return sorted(source_tree(folder, "", env).names)


def test_gitignore_means_the_same_with_no_repository_and_with_no_git(tmp_path):
    assert names(write_files(tmp_path, FILES)) == SENT
    git(tmp_path, "init")
    assert names(tmp_path) == names(tmp_path, {"PATH": ""}) == SENT
    git(tmp_path, "add", "-f", "a.o")
    assert "a.o" in names(tmp_path)


def test_a_repository_further_up_that_ignores_it_does_not_count(tmp_path):
    write_files(tmp_path, {".gitignore": "*", "p/a.c": ""})
    git(tmp_path, "init")
    assert names(tmp_path / "p") == ["a.c"]


def test_a_release_keeps_its_generated_files(tmp_path):
    files = {".gitignore": "configure", "configure": "", "configure.ac": ""}
    (write_files(tmp_path, files) / "obj").mkdir()
    assert names(tmp_path) == [*files, "obj"]


def test_line_ends_that_git_changed_are_changed_back_and_the_version_goes_along(tmp_path):
    write_files(tmp_path, {"run.sh": "a\nb\n", "pyproject.toml": "[tool.setuptools_scm]"})
    for line in ("init", "add .", "commit -m.", "tag v1.2"):
        git(tmp_path, *line.split())
    before = Parcel(source_tree(tmp_path, "", ENV), "").listing
    (tmp_path / "run.sh").unlink()
    for line in ("config core.autocrlf true", "checkout ."):
        git(tmp_path, *line.split())
    tree = source_tree(tmp_path, "", ENV)
    assert ((tmp_path / "run.sh").read_bytes(), Parcel(tree, "").listing) == (b"a\r\nb\r\n", before)
    assert b"describe-name: v1.2-0-g" in tree.made_up[".git_archival.txt"]


def test_too_much_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "data").open("wb") as file:
        file.truncate(11 * 2**30)
    with pytest.raises(FindingError, match="source-too-large"):
        names(tmp_path)
