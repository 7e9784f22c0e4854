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
