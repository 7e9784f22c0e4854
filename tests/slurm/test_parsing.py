import pytest

from hpcinstall.slurm.commands import parse_partitions, read_partitions
from hpcinstall.slurm.model import parse_minutes


@pytest.mark.parametrize(
    ("gres", "types"),
    [
        ("(null)", ()),
        ("gpu:8(S:0-3)", ("",)),
        ("gpu:turing:1,gpu:ampere:3", ("turing", "ampere")),
        ("gpu:a100:4(S:0,2),gpu:1g.10gb:7(S:1)", ("a100", "1g.10gb")),
        ("gpu:A100_80GB:8(S:0-1),shard:A100_80GB:640(S:0-1)", ("A100_80GB",)),
        ("gpu:rtx:4(S:0),VramPerGpu:no_consume:32G", ("rtx",)),
        ("gpu:0,gpumem:40", ()),
    ],
)
def test_gres(gres, types):
    (partition,) = parse_partitions(f"p|up|infinite|64|UNLIMITED|1000|{gres}|(null)")
    assert partition.node_types[0].gpus == types


def test_partition_facts():
    listing = (
        "a banner\nmain*|up|2-00:00:00|64|16|250000|(null)|GPU,Rack35\nempty|down|infinite|0|UNLIMITED|0|(null)|(null)"
    )
    main, empty = parse_partitions(listing)
    assert (main.name, main.is_default, main.max_minutes, main.has_gpu) == ("main", True, 2880, True)
    assert main.node_types[0].cpus == 16  # MaxCPUsPerNode
    assert (empty.is_up, empty.max_minutes, empty.node_types) == (False, None, ())


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("90", 90), ("0:05", 1), ("1:30:00", 90), ("1-2", 1560), ("1-0:30", 1470), ("1-0:0:1", 1441), ("2h", None)],
)
def test_times(text, minutes):
    assert parse_minutes(text) == minutes


def test_no_sbatch_is_no_slurm(tmp_path):
    assert read_partitions({"PATH": str(tmp_path)}) is None
