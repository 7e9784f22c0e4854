import pytest

from hpcinstall.hardware.names import arch_named_by, cray_accelerator


@pytest.mark.parametrize(
    ("names", "arch"),
    [
        (["nvidia_a100-sxm4-40gb"], "80"),
        (["A10"], "86"),
        (["rtxa4000"], "86"),
        (["v100-32g"], "70"),
        (["gpu_gen:Volta"], "70"),
        (["nvidia_rtx_5000_ada_generation"], "89"),
        (["EPYC-9654", "COMPUTE_CAPABILITY_8_9"], "89"),
        (["gpu", "h100", "cluster-h100-9"], "90"),
        (["mi250x"], "gfx90a"),
        (["ampere"], None),
        (["rtx6000"], None),
        (["1g.10gb"], None),
        (["amd", "amd_7742", "Rack35"], None),
        (["a100", "v100"], None),
    ],
)
def test_only_a_name_with_one_meaning_counts(names, arch):
    assert arch_named_by(names) == arch


@pytest.mark.parametrize(("target", "archs"), [("nvidia90", ("90",)), ("amd_gfx90a", ("gfx90a",)), ("host", ())])
def test_cray_accelerator(target, archs):
    assert cray_accelerator({"CRAY_ACCEL_TARGET": target}) == archs
