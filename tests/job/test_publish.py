import os
import shutil

import pytest

from hpcinstall.findings import FindingError
from hpcinstall.job.manifest import remove_install
from hpcinstall.job.publish import publish
from hpcinstall.verify.staging import staged_prefix
from tests.support.samples import ids, write_files


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".hpcinstall" not in path.parts)
    return {str(path.relative_to(root)): path.read_text() for path in files}


@pytest.fixture
def prefix(tmp_path):
    return write_files(tmp_path / "prefix", {"bin/theirs": "t"})


@pytest.fixture
def install(tmp_path, prefix):
    def install(files, name="p", **options):
        shutil.rmtree(tmp_path / "stage", ignore_errors=True)
        write_files(staged_prefix(tmp_path / "stage", prefix), files)
        return ids(publish(tmp_path / "stage", prefix, name, **options))

    return install


def test_a_new_version_replaces_its_own_files_and_no_others(install, prefix):
    install({"bin/tool": "1", "lib/old/a.so": "1", "etc/kept": "1"})
    (prefix / "etc/kept").write_text("edited")
    assert install({"bin/tool": "#!2"}) == []
    assert contents(prefix) == {"bin/tool": "#!2", "bin/theirs": "t", "etc/kept": "edited"}
    assert (os.access(prefix / "bin/tool", os.X_OK), (prefix / "lib").exists()) == (True, False)


def test_a_file_of_ours_becomes_a_folder(install, prefix):
    install({"share": "1"})
    assert (install({"share/a": "2"}), contents(prefix)["share/a"]) == ([], "2")


def test_someone_elses_file_is_replaced_only_when_asked(install, prefix):
    assert (install({"a": "1", "bin/theirs": "ours"}), contents(prefix)) == (["foreign-file"], {"bin/theirs": "t"})
    install({"bin/theirs": "ours"}, may_replace=True)
    assert contents(prefix) == {"bin/theirs": "ours"}


def test_a_file_that_was_there_before_is_not_ours_to_remove(install, prefix):
    assert install({"bin/theirs": "t", "bin/tool": "1"}) == []
    remove_install(prefix, "p")
    assert contents(prefix) == {"bin/theirs": "t"}


def test_two_projects_share_a_prefix(install, prefix):
    install({"bin/p": "p", "LICENSE": "same", "bin/changed": "p"})
    install({"bin/q": "q", "LICENSE": "same"}, name="q")
    (prefix / "bin/changed").write_text("by hand")
    assert remove_install(prefix, "p") == ["bin/changed"]
    assert contents(prefix).keys() == {"bin/theirs", "bin/q", "LICENSE", "bin/changed"}
    remove_install(prefix, "q")
    assert sorted(os.listdir(prefix)) == ["bin"]


@pytest.mark.parametrize("obstacle", ["z/file/in-a-directory", "z"])
def test_a_publish_that_cannot_finish_replaces_nothing(install, prefix, obstacle):
    install({"a": "old"})
    write_files(prefix, {obstacle: "theirs"})
    with pytest.raises((FindingError, OSError)):
        install({"a": "new", "z/file": "new"})
    assert contents(prefix) == {"a": "old", obstacle: "theirs", "bin/theirs": "t"}


def test_a_manifest_leads_nowhere_outside_its_prefix(prefix, tmp_path):
    (tmp_path / "outside").symlink_to("x")
    write_files(prefix, {".hpcinstall/p.json": '{"files": {"../outside": ["link:x"]}}'})
    remove_install(prefix, "p")
    assert (tmp_path / "outside").is_symlink()
