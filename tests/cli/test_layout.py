import pytest

from hpcinstall.cli.layout import fitted


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("error: one two three four five six", ["error: one two three four", "  five six"]),
        ("  passed  files  one two three", ["  passed  files  one two", "                 three"]),
        ("  fix: first; module swap gcc/14.2 gcc/13.3", ["  fix: first;", "       module swap gcc/14.2 gcc/13.3"]),
        ("use it: module use /a/b/c; module load d", ["use it:", "  module use /a/b/c; module load d"]),
        ("  12: a line of the log stays as it is", ["  12: a line of the log stays as it is"]),
        ("  see what `module avail cuda` lists", ["  see what", "    `module avail cuda`", "    lists"]),
        ("next: hpcinstall submit 'a  long/plan'", ["next:", "  hpcinstall submit 'a  long/plan'"]),
    ],
)
def test_a_line_is_broken_between_words_and_never_in_a_command(line, expected):
    assert fitted(line, 26).splitlines() == expected
    assert fitted(line, None) == line
