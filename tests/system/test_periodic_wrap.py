"""A streamed pass that wraps round a periodic grid gives the bits of a resident one."""

import meshes
import numpy as np
import pytest
from cases import porous, rock, stirred, tunnel
from gas_cases import storm
from harness import sweep
from stencil_cases import heat, wave


def body_across_the_ends(folder):
    deck = tunnel(folder)
    del deck["boundary"]["z_min"], deck["boundary"]["z_max"]
    deck["body"] = [meshes.body(folder, meshes.cylinder(3.3), translate=[12.2, 7.1, 0])]
    return deck


def extrapolated_rock(folder):
    deck = rock(folder, porous(), axis="z", periodic=True)
    deck["output"] = {"monitor_every": 30}
    return deck


CASES = {
    "flow": (lambda _: stirred(), 10),
    "body": (body_across_the_ends, 8),
    "rock": (extrapolated_rock, 10),
    "heat": (lambda _: heat(faces="periodic"), 7),
    "wave": (lambda folder: wave(folder, (20, 11, 43), "periodic"), 5),
    "plm": (lambda _: storm("periodic", (9, 7, 35), "plm"), 4),
    "weno5": (lambda _: storm("periodic", (9, 7, 37), "weno5"), 2),
}


def bits(result):
    files = [*result.folder.glob("*.sgy"), *result.folder.glob("*.vtp")]
    return result.bits, [path.read_bytes() for path in files]


@pytest.mark.parametrize("name", CASES)
def test_a_wrapped_run_has_the_same_bits(either, name):
    make, depth = CASES[name]
    deck = make(either.folder)
    wrapped = either.run(deck, env={"SPILLWAY_JOINED": "1"}, **sweep("streamed", 3, depth))
    assert "ends joined" in wrapped.out
    assert bits(wrapped) == bits(either.run(deck))


def test_a_wrapped_run_takes_the_memory_that_was_planned(cpu):
    options = {"env": {"SPILLWAY_JOINED": "1"}, **sweep("streamed", 3, 10)}
    planned = cpu.plan(stirred(walls="periodic"), **options)["device_bytes"]
    assert cpu.run(stirred(walls="periodic"), **options).summary["device_bytes"] == planned


def test_views_and_restarts_of_a_wrapped_run(cpu):
    deck = body_across_the_ends(cpu.folder)
    deck["output"]["checkpoint_every"] = 17
    options = {"env": {"SPILLWAY_JOINED": "1"}, "output": "parts", **sweep("streamed", 4, 8)}
    cpu.run(deck, run__steps=18, **options)
    resumed, whole = cpu.run(deck, "--resume", **options), cpu.run(deck)
    assert "resuming" in resumed.out
    assert resumed.summary["state_checksum"] == whole.summary["state_checksum"]
    for frame in (1, -2):
        for field, values in whole.snapshot("views/v", frame).items():
            assert np.array_equal(values, resumed.snapshot("views/v", frame)[field], equal_nan=True)
