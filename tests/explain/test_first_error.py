import pytest

from hpcinstall.explain.first_error import explain_failure


def shown(tmp_path, text, earlier=b""):
    (tmp_path / "build.log").write_bytes(earlier + text)
    return explain_failure("build", tmp_path / "build.log", len(earlier)).message.splitlines()[1:]


def test_the_first_error_of_this_command_and_not_makes_last_line(tmp_path):
    text = b"[1/2] Building error.c\n\x1b[01ma.c:3: error:\x1b[m \xff bad\n  3 | x\n"
    text += b"make[2]: *** [a.o] Error 1\nb.c: error: later\n"
    assert shown(tmp_path, text, b"old.c: error: an earlier run\n") == ["a.c:3: error: \ufffd bad", "  3 | x"]


def test_with_no_known_error_the_last_lines(tmp_path):
    assert shown(tmp_path, b"".join(b"%d\n" % n for n in range(100))) == [str(n) for n in range(92, 100)]


def test_the_compilers_error_inside_cmakes(tmp_path):
    text = (
        b"CMake Error at X.cmake:1 (message):\n" + b"  #$ filler\n" * 30 + b"  nvcc fatal : no such arch\nCall Stack\n"
    )
    assert shown(tmp_path, text)[-1] == "  nvcc fatal : no such arch"


@pytest.mark.parametrize(
    ("text", "finding_id", "words"),
    [
        ("/usr/bin/ld: cannot find -lnccl: No such file", "nccl-not-found", "did not find nccl"),
        ("  CMake Error at F.cmake:2 (message):\n    Could NOT find Glog (missing: A)", "dependency-not-found", "Glog"),
        (
            "fatal: unable to access 'https://me:secret@example.org/a.git/': Could not resolve host: example.org",
            "no-network",
            "download https://example.org/a.git\n",
        ),
        ("warning: Could not resolve host: a\nx.c:3:1: error: expected ';'", "build-failed", "expected"),
        (
            "CMake Error: first\n== hpcinstall configures again\nCMake Error: second",
            "build-failed",
            "failed\nCMake Error: s",
        ),
    ],
)
def test_causes(tmp_path, text, finding_id, words):
    (tmp_path / "log").write_text(text)
    finding = explain_failure("build", tmp_path / "log", 0)
    assert (finding.id, words in finding.message, "secret" in finding.message) == (finding_id, True, False)
