"""A sweep along x or y gives the results of one along z, to rounding, and in the user's axes."""

import json
import re

import h5py
import meshes
import numpy as np
import pytest
import tifffile
from cases import porous, rock, stirred, tunnel
from ducts import manifold
from gas_cases import storm
from harness import read_table, sweep
from heated import crowded
from networks import phases_deck, pores_deck
from pde_reference import random_system
from stencil_cases import heat, receiver_table, traces, wave

FP64 = {"run__precision": "fp64"}
EVERY_OUTPUT = FP64 | {"output__snapshot_every": 10**9}


def spinning(folder):
    deck = tunnel(folder)
    place = {"rotate_degrees": [10, 20, 35], "scale": [1, 0.9, 1.1], "centre": [12, 6.5, 9]}
    deck["body"][0] |= place | {"reference_length": 4}
    deck["view"][0] |= {"stride": [1, 2, 3], "region": [[3, 1, 2], [30, 12, 20]]}
    deck["fluid"] |= {"quiet": True, "acceleration": [0, 0, -1e-3]}
    return deck


def branches(folder):
    return manifold(folder) | {"run": {"solver": "lbm", "steps": 50}}


def uneven_core(folder):
    keys = {"crop": [[1, 2, 0], [16, 13, 20]], "voxel_size": [1, 1.5, 1.2], "sample": "cylinder"}
    return pores_deck(folder, porous(), axis="y", tolerance=1e-6, **keys)


def layered(folder):
    labels = porous((8, 10, 12)) * 1 + porous((8, 10, 12), 0.2)
    return phases_deck(folder, labels, [0.2, 1, 3], periodic=True, axis="all", tolerance=1e-6)


def from_files(folder):
    deck = stirred((9, 7, 11), steps=23)
    values = np.random.default_rng(1).random((11, 7, 9, 3)) / 10
    with h5py.File(folder / "start.h5", "w") as file:
        file["velocity"] = values
    tifffile.imwrite(folder / "p.tif", values[..., 0].astype("f4"), photometric="minisblack")
    files = {"velocity": {"file": folder / "start.h5"}, "pressure": {"file": folder / "p.tif"}}
    return deck | {"initial": files}


def sheet_from_files(folder):
    deck = heat((9, 7, 1), "mixed")
    values = 1 + np.random.default_rng(1).random((7, 9))
    np.save(folder / "k.npy", np.asfortranarray(values))
    with h5py.File(folder / "start.h5", "w") as file:
        file["temperature"] = values
    deck["heat"]["diffusivity"] = {"file": folder / "k.npy"}
    return deck | {"initial": {"temperature": {"file": folder / "start.h5"}}}


def shot(folder):
    """The padded rows are whole vectors along x and along z, so no axis adds to the layer."""
    deck = wave(folder, (16, 11, 24))
    deck["wave"]["absorbing_cells"] = 8
    return deck


def survey(folder):
    np.save(folder / "vp.npy", 1800 + 300 * np.random.default_rng(1).random((7, 16, 9)))
    shots = receiver_table(folder, [[70, 60, 25], [80, 210, 35]], "shots.csv")
    spread = receiver_table(folder, [[-20, 35, 15], [30, -15, 45]])
    speed = {"file": "vp.npy", "spacing": [20, 20, 25], "origin": [-5, -10, 0]}
    return {
        "run": {"solver": "wave", "steps": 30, "time_step": 0.001},
        "grid": {"cells": [16, 28, 13], "spacing": 10},
        "wave": {"speed": speed, "density": "1000 + 3 * z + y", "absorbing_cells": 8},
        "boundary": {"x": "periodic", "z_min": "free"},
        "source": [{"frequency": 15, "delay": 0.01}],
        "receivers": {"file": spread, "relative": True},
        "survey": {"shots": shots, "aperture": 30},
    }


CASES = {
    "shot": shot,
    "survey": survey,
    "box": lambda _: stirred(walls="box"),
    "tunnel": spinning,
    "manifold": branches,
    "heat in flow": crowded,
    "rock": lambda folder: rock(folder, porous(), axis="y", periodic=True, tolerance=1e-6),
    "heat": lambda _: heat(),
    "gas": lambda _: storm("mixed"),
    "core": uneven_core,
    "phases": layered,
    "files": from_files,
    "sheet": sheet_from_files,
} | {f"equations {seed}": lambda _, seed=seed: random_system(seed) for seed in (1, 3, 7, 9)}


def flattened(value, key=""):
    if isinstance(value, dict):
        return {k: v for name in value for k, v in flattened(value[name], f"{key}.{name}").items()}
    return {key: value}


def outputs(result):
    """Every table, array, attribute and result, by name."""
    found = flattened({key: result.summary[key] for key in ("cells", "steps", "results")})
    for path in sorted(result.folder.rglob("*")):
        name = str(path.relative_to(result.folder))
        if path.suffix == ".csv":
            table = read_table(path)
            found[name] = list(table)
            found |= {f"{name} {column}": values for column, values in table.items()}
        elif name == "traces.sgy":
            data, found[name] = path.read_bytes(), traces(result)
            each = 240 + 4 * found[name].shape[1]
            headers = [data[at : at + 240] for at in range(3600, len(data), each)]
            found["headers"] = (data[:3600] + b"".join(headers)).hex()
        elif path.name == "sample.json":
            found |= flattened(json.loads(path.read_text()), name)
        elif path.suffix == ".hdf":
            with h5py.File(path) as file:
                found |= flattened(dict(file["VTKHDF"].attrs), name)
                for key, array in file["VTKHDF/PointData"].items():
                    found |= flattened({"values": array[...], **array.attrs}, f"{name} {key}")
    return found


def assert_close(found, expected, tolerance):
    assert list(found) == list(expected)
    sizes = {}  # The components of a vector are judged together.
    for name, value in expected.items():
        if np.asarray(value).dtype.kind == "f":
            vector = re.sub("_[xyz]$", "", name)
            sizes[vector] = np.nanmax(np.abs(value), initial=sizes.get(vector, 1e-6))
    for name, value in expected.items():
        if np.asarray(value).dtype.kind != "f":
            assert np.array_equal(found[name], value), name
        elif not name.endswith(("error", "imbalance", "y_plus")):
            slack = tolerance * sizes[re.sub("_[xyz]$", "", name)]
            np.testing.assert_allclose(found[name], value, rtol=0, atol=slack, err_msg=name)


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("name", CASES)
def test_results_keep_the_users_axes(cpu, name, axis):
    deck = cpu.deck(CASES[name](cpu.folder))
    usual, swept = (cpu.run(deck, grid__sweep_axis=a, **EVERY_OUTPUT) for a in ("z", axis))
    assert swept.summary["sweep_axis"] == axis
    # Forces are summed in fixed point, from boundary cells that are kept in FP32.
    assert_close(outputs(swept), outputs(usual), 2e-4 if "[[body]]" in deck.read_text() else 2e-5)
    assert swept.summary["warnings"] == usual.summary["warnings"]
    facts = [cpu.plan(deck, grid__sweep_axis=a) for a in ("z", axis)]
    for key in ("boundaries", "body", "vessel", "opening", "gravity", "quiet", "sample"):
        assert facts[0]["solver"].get(key) == facts[1]["solver"].get(key)
    assert facts[0]["spacing"] == facts[1]["spacing"]


@pytest.mark.parametrize("axis", "xy")
def test_the_surface_and_the_preview_keep_the_users_axes(cpu, axis):
    deck = spinning(cpu.folder)
    deck["body"] = [meshes.body(cpu.folder, meshes.sphere(3.3, 2000), translate=[12.2, 7.1, 9.4])]
    usual, swept = (cpu.run(deck, grid__sweep_axis=a, **FP64).surface() for a in ("z", axis))
    assert_close(swept, usual, 1e-4)
    for a in ("z", axis):
        cpu.call("plan", cpu.deck(deck), "--preview", f"{a}.png", grid__sweep_axis=a)
    assert (cpu.folder / "z.png").read_bytes() == (cpu.folder / f"{axis}.png").read_bytes()


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("name", ["tunnel", "heat in flow", "gas", "shot", "files", "equations 7"])
def test_stores_ranks_and_restarts_give_the_same_bits(either, cpu, name, axis):
    def bits(result):
        return result.bits, {key: array.tobytes() for key, array in result.snapshot().items()}

    deck = CASES[name](cpu.folder)
    deck["run"]["steps"] = 25
    options = {"grid__sweep_axis": axis, "output__snapshot_every": 10**9}
    first = either.run(deck, run__steps=20, output__checkpoint_every=20, **options)
    options |= sweep("streamed", 2, 2)
    resumed = either.run(deck, "--resume", output=first.folder, ranks=3, **options)
    assert bits(resumed) == bits(cpu.run(deck, output="whole", **options))


@pytest.mark.parametrize("axis", "xy")
@pytest.mark.parametrize("name", ["rock", "core"])
def test_ranks_read_their_own_part_of_a_scan(cpu, name, axis):
    deck = CASES[name](cpu.folder)
    options = {"grid__sweep_axis": axis, "run__steps": 30, "code": 5}
    assert cpu.run(deck, ranks=3, **options).bits == cpu.run(deck, **options).bits


def test_a_flat_run_of_the_first_release_goes_on_along_z(cpu):
    """That release did not record the axis."""
    deck = stirred((256, 256, 4), "periodic", steps=2) | {"output": {"checkpoint_every": 1}}
    first = cpu.run(deck, run__steps=1, grid__sweep_axis="z")
    physics = json.loads((first.folder / "physics.json").read_text())
    del physics["defaults"]["grid.sweep_axis"]
    (first.folder / "physics.json").write_text(json.dumps(physics))
    assert cpu.plan(deck)["sweep_axis"] == "y"
    assert cpu.run(deck, "--resume", output=first.folder).summary["sweep_axis"] == "z"


@pytest.mark.parametrize("axis", "xyz")
def test_a_cell_beyond_the_range_is_named_in_the_users_axes(cpu, axis):
    deck = stirred((150, 11, 23), "periodic")
    spike = "abs(x - 34.9) + abs(y - 0.6) + abs(z - 1.4) < 0.1 ? 1e9 : 0"
    deck["initial"]["velocity"] = [spike, 0, 0]
    assert "in cell [139, 2, 5] is beyond" in cpu.run(deck, grid__sweep_axis=axis, code=2).err


def test_a_resumed_run_keeps_its_axis(cpu):
    deck = stirred()
    first = cpu.run(deck, run__steps=10, output__checkpoint_every=10, grid__sweep_axis="y")
    resumed = cpu.run(deck, "--resume", output=first.folder, grid__sweep_axis="x")
    assert "the run began along y" in resumed.err
    assert resumed.bits == cpu.run(deck, grid__sweep_axis="y").bits


@pytest.mark.parametrize(
    ("cells", "axis"),
    [
        ((512, 512, 512), "z"),
        ((2048, 512, 384), "z"),
        ((2048, 2048, 1), "z"),
        ((64, 64, 4), "z"),
        ((256, 256, 6), "y"),
        ((4096, 4096, 128), "y"),
        ((4096, 4096, 2048), "y"),
        ((20000, 20000, 2), "y"),
        ((16384, 256, 256), "x"),
    ],
)
def test_auto_keeps_z_unless_another_axis_is_clearly_better(cpu, cells, axis):
    deck = stirred(cells, "periodic") | {"probe": []}
    plan = cpu.plan(deck, "--gpu", "h100")
    assert (plan["sweep_axis"], plan["cells"]) == (axis, list(cells))


def test_a_flat_scan_is_swept_along_y(cpu):
    deck = pores_deck(cpu.folder, porous((6, 256, 256)))
    assert cpu.plan(deck)["sweep_axis"] == "y"
    assert "[conduction] sets this itself" in cpu.refusal(deck, grid__cells=[4, 4, 4])


@pytest.mark.parametrize(
    "fault",
    [
        {"initial__pressure": "1 / ((x - 0.125)^2 + (y - 0.125)^2 + (z - 5.625)^2)"},
        {"boundary__y_max": {"type": "wall", "value": [0, 1, 0]}},
        {"boundary__z_min": "wall"},
        {"grid__spacing": [1, 2, 3]},
        {"view": [{"name": "v", "region": [[0, 0, 50], [1, 1, 60]]}]},
        {"probe": [{"name": "p", "position": [1, 1, 50]}]},
        {"memory__device_budget": "100 B"},
    ],
)
def test_messages_keep_the_users_axes(cpu, fault):
    deck = cpu.deck(stirred())
    messages = {cpu.refusal(deck, grid__sweep_axis=axis, **fault) for axis in "xyz"}
    assert len({re.sub("needs at least.*", "", message) for message in messages}) == 1
