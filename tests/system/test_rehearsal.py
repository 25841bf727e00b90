"""`plan` times the first steps of a small case."""

import pytest
from cases import stirred, tunnel
from harness import ROOT


@pytest.mark.parametrize("ranks", [1, 2])
def test_a_small_case_is_timed_and_leaves_no_files(either, ranks):
    deck = either.deck(tunnel(either.folder))
    before = set(either.folder.rglob("*"))
    plan = either.plan(deck, ranks=ranks, run__backend=either.backend)
    assert set(either.folder.rglob("*")) == before
    assert plan["setup_seconds"] > 0
    updates = 36 * 15 * 21 * plan["steps"]
    assert plan["expected_seconds"] == pytest.approx(updates / plan["expected_mlups"] / 1e6)


@pytest.mark.parametrize(
    ("cells", "flags"),
    [
        ((512, 512, 128), []),
        ((19, 11, 23), ["--gpu", "h100"]),
        ((19, 11, 23), ["--ranks", "2"]),
        ((19, 11, 23), ["--set", "memory.mode=streamed"]),
    ],
)
def test_other_cases_get_the_model(cpu, cells, flags):
    plan = cpu.plan(stirred(cells), *flags)
    assert "setup_seconds" not in plan
    assert plan["expected_seconds"] > 0


def test_the_steps_of_a_gas_follow_from_those_that_were_timed(cpu):
    """The gas at the start is at rest, and its waves are twice as fast as its sound."""
    deck = ROOT / "inputs/shock_tube.toml"
    steps = cpu.run(deck).summary["steps"]
    assert cpu.plan(deck, "--gpu", "h100")["steps"] < 0.6 * steps
    assert cpu.plan(deck)["steps"] == pytest.approx(steps, rel=0.1)


def test_a_case_that_diverges_at_once_still_has_a_plan(cpu):
    deck = stirred((40, 20, 9), "periodic")
    deck["fluid"]["acceleration"] = [60, 0, 0]
    cpu.run(deck, code=3)
    assert cpu.plan(deck)["steps"] == 37
