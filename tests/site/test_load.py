import pytest

from hpcinstall.findings import FindingError
from hpcinstall.site.load import load_site


def test_a_file_as_typed_is_laid_over_the_defaults(tmp_path):
    file = tmp_path / "site.yaml"
    file.write_bytes(b"\xef\xbb\xbfformat: 1\r\njob:\r\n  time: 3:00:00\r\n  account: 0123\r\n  qos: no\r\npython:\r\n")
    site = load_site(str(file))
    assert (site.job.time, site.job.account, site.job.qos, site.python) == ("3:00:00", "0123", "no", None)
    assert site.job.cpus == load_site("generic").job.cpus == 8


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format: 1\njob: {acount: x}", "acount"),
        ("format: 1\njob: {cpus: many}", "job.cpus"),
        ("format: 1\njob: {account: [a]}", "job.account"),
        ("format: 1\njob: {time: 2 hours}", "job.time"),
        ("format: 1\njob: fast", "job"),
        ("format: 1\njob:\n\tcpus: 1", "line 3"),
        ("format: 2", "format: 1"),
        ("", "format: 1"),
    ],
)
def test_a_slip_is_named(tmp_path, text, cause):
    (tmp_path / "site.yaml").write_text(text)
    with pytest.raises(FindingError, match="bad-config") as error:
        load_site(str(tmp_path / "site.yaml"))
    assert cause in error.value.findings[0].message


def test_an_unknown_name_lists_the_shipped():
    with pytest.raises(FindingError, match="one of: generic"):
        load_site("nowhere")
