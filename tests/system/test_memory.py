"""The planner's promises, and unified memory in the CPU's model and with the GPU's double."""

import json
import re

import meshes
import numpy as np
import pytest
from cases import stirred
from harness import PROGRAM, ROOT, contents

TENTH = 64 * 64 * 1400 * 41 // 10


def tall_box(steps):
    deck = stirred((64, 64, 1400), steps=steps)
    deck["boundary"] = dict.fromkeys("xyz", "wall")
    return deck


def test_auto_streams_what_does_not_fit(either):
    deck = stirred((32, 32, 300), steps=21)
    budget = 32 * 32 * 300 * 41 // 4
    result = either.run(deck, memory__device_budget=budget)
    assert result.summary["memory_mode"] == "streamed"
    assert 0 < result.summary["device_bytes"] <= budget
    assert result.bits == either.run(deck).bits


def test_plan_for_a_named_card_needs_no_gpu_and_writes_nothing(cpu):
    deck = cpu.deck(stirred((1024, 1024, 2400), "periodic", steps=10**6))
    before = contents(cpu.folder)
    plan = cpu.plan(deck, "--gpu", "H100", output__checkpoint_every=1000)
    state = 1024 * 1024 * 2400 * 40
    assert (plan["memory_mode"], plan["state_bytes"]) == ("streamed", state)
    assert state < plan["host_bytes"] + plan["device_bytes"]
    assert plan["host_bytes"] < plan["slurm_mem_bytes"] < 1.3 * plan["host_bytes"]
    assert plan["disk_bytes"] == pytest.approx(3 * state, rel=0.01)
    hours = state / 40 * 1e6 / (plan["expected_mlups"] * 1e6) / 3600
    assert plan["expected_hours"] == pytest.approx(hours)
    assert cpu.plan(deck, "--gpu", "h100", "--ranks", "2")["memory_mode"] == "resident"
    assert "--mem=" in cpu.call("plan", deck, run__backend="cuda").stdout
    poor = cpu.call("plan", deck, "--gpu", "h100", memory__device_budget="2 GiB").stderr
    assert re.search(r"expect \d+ % .* GB would be enough", poor)
    assert contents(cpu.folder) == before


def test_a_plan_allows_for_the_snapshots_that_end_its_passes(cpu):
    deck = cpu.deck(stirred((1024, 1024, 2400), "channel", steps=10**6))

    def plan(every):
        keys = {"output__snapshot_every": every, "memory__mode": "streamed"}
        done = cpu.call("plan", deck, "--gpu", "h100", "--json", **keys)
        return json.loads(done.stdout), done.stdout + done.stderr

    (seldom, quiet), (often, warned) = plan(80), plan(10)
    assert (seldom["steps_per_pass"] <= 80, often["steps_per_pass"]) == (True, 10)
    assert often["expected_mlups"] < seldom["expected_mlups"] / 3
    assert "cuts the passes short" in warned
    assert "device budget" not in warned
    assert "cuts the passes" not in quiet


def test_a_short_run_blames_its_length_and_not_its_budget(cpu):
    def warnings(steps, budget):
        deck = cpu.deck(stirred((1024, 1024, 2400), "channel", steps=steps))
        return " ".join(cpu.plan(deck, "--gpu", "h100", memory__device_budget=budget)["warnings"])

    short, cramped = warnings(4, "70 GiB"), warnings(200, "2 GiB")
    assert ("too few steps" in short, "device budget" in short) == (True, False)
    assert ("too few steps" in cramped, "device budget" in cramped) == (False, True)
    assert "hide the transfers" not in warnings(200, "70 GiB")


def test_prefetch_policies_at_ten_times_oversubscription(cpu):
    deck = tall_box(steps=9)
    expected = cpu.run(deck).bits
    pages = {}
    for policy in ("progressive", "whole", "none"):
        memory = {
            "mode": "unified",
            "prefetch": policy,
            "device_budget": TENTH,
            "steps_per_pass": 5,
        }
        result = cpu.run(deck, memory=memory)
        assert result.bits == expected
        assert result.summary["device_bytes"] <= TENTH
        pages[policy] = result.summary["residency"]
    assert pages["progressive"]["faults"] == 0
    assert pages["progressive"]["peak_bytes"] <= TENTH
    # Two passes: all of the state goes up each time, and all but the mask comes back.
    assert pages["progressive"]["bytes_to_device"] == 2 * 64 * 64 * 1400 * 41
    assert pages["progressive"]["bytes_to_host"] == 2 * 64 * 64 * 1400 * 40
    for policy in ("whole", "none"):
        assert pages[policy]["faults"] > 0
        assert pages[policy]["bytes_to_device"] > 2 * pages["progressive"]["bytes_to_device"]


def test_the_plan_says_what_unified_mode_cannot_promise(cpu):
    deck = cpu.deck(stirred((512, 512, 4096), "periodic", steps=1000))
    memory = {"mode": "unified", "device_budget": "8 GB"}
    plans = {
        policy: cpu.plan(deck, "--gpu", "h100", memory=memory | {"prefetch": policy})
        for policy in ("progressive", "whole", "none")
    }
    assert not plans["progressive"]["warnings"]
    assert "does not hold" in plans["whole"]["warnings"][0]
    # Each update moves 40 B each way over a link of 27 GB/s.
    assert plans["none"]["expected_mlups"] == pytest.approx(27e3 / 40, rel=0.1)
    assert "at least" in cpu.call("plan", deck, "--gpu", "h100", memory=memory).stdout


def test_a_card_with_few_fp64_units_is_planned_as_such(cpu):
    deck = ROOT / "inputs/sedov.toml"

    def plan(card, precision):
        return cpu.plan(deck, "--gpu", card, run__precision=precision, grid__cells=[256] * 3)

    # NVIDIA gives 1.4 TFLOP/s, and a cell's step has 1,000 FP64 instructions.
    assert plan("l40s", "fp64")["expected_mlups"] == pytest.approx(700, rel=0.1)
    assert "FP64" in "".join(plan("l40s", "fp64")["warnings"])
    assert not plan("l40s", "fp32")["warnings"] + plan("a100", "fp64")["warnings"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_host_memory_pinned_in_pieces_gives_the_same_bits(gpu, ranks):
    deck = stirred((40, 33, 90), steps=12)
    pieces = {"SPILLWAY_PINNED_PIECE": "64 KiB"}
    for memory in {"mode": "streamed"}, {"halo": "host"}:
        assert gpu.run(deck, memory=memory, ranks=ranks, env=pieces).bits == gpu.run(deck).bits


def test_progressive_prefetch_has_no_fault_with_ghosts(cpu):
    memory = {"mode": "unified", "device_budget": "20 MB"}
    pages = cpu.run(stirred((64, 64, 500), steps=7), memory=memory, ranks=2).summary["residency"]
    assert pages["faults"] == 0


def test_the_managed_limit_is_enforced(either):
    limit = {"SPILLWAY_MANAGED_LIMIT": "0"}
    message = either.refusal(stirred(), memory__mode="unified", env=limit, program=PROGRAM)
    assert "SPILLWAY_MANAGED_LIMIT" in message
    assert "streamed" in message


@pytest.mark.parametrize("policy", ["progressive", "whole", "none"])
def test_the_managed_calls_keep_their_contract(gpu, policy):
    deck = tall_box(steps=21)
    result = gpu.run(
        deck, memory__mode="unified", memory__prefetch=policy, memory__device_budget=TENTH
    )
    assert result.bits == gpu.run(deck).bits
    prefetches, evictions, peak = map(
        int, re.findall(r"\d+", result.err.split("managed double:")[1])
    )
    assert (prefetches > 0, evictions > 0) == (policy != "none", policy == "progressive")
    assert policy != "progressive" or peak <= TENTH


def test_the_unified_memory_script(cpu):
    script = ROOT / "jobs/check-unified-memory"
    env = {"SPILLWAY": str(PROGRAM)}
    options = [
        "--backend",
        "cpu",
        "--plane",
        "48",
        "--budget",
        "16",
        "--times",
        "3",
        "--steps",
        "8",
    ]
    refused = cpu.call(*options, program=script, env=env, code=2)
    assert "oversubscribe" in refused.stderr
    table = cpu.call(*options, "--yes", program=script, env=env).stdout
    for name in ("streamed", "unified, progressive", "unified, whole", "unified, none"):
        assert re.search(rf"\| {name} +\| +\d+ .*\| same", table)


def test_every_benchmark_runs(cpu):
    names = re.findall(r"^  [* ] ([\w-]+) ", cpu.call("bench", "--help").stdout, re.M)
    assert {"transfers", "sweep"} <= set(names)
    rows = json.loads(cpu.call("bench", *names, "--scale", "0.06", "--json").stdout)["rows"]
    assert {row["benchmark"] for row in rows} >= set(names) - {"precisions"}
    assert all(row["value"] > 0 for row in rows)


def test_devices(either):
    listing = either.call("devices").stdout
    assert ("loading" if either.backend == "cuda" else "Runs use the CPU") in listing


@pytest.mark.parametrize("ends", ["wall", "periodic"])
def test_boundary_data_streams_when_it_outgrows_the_device(either, ends):
    """A stack of shelves has ten times more boundary data than state."""
    shelves = [meshes.box([1.2, 1.3, z + 0.2], [12.7, 8.6, z + 1.4]) for z in range(0, 180, 3)]
    deck = {
        "run": {"solver": "lbm", "steps": 23},
        "grid": {"cells": [16, 10, 180], "spacing": 1},
        "fluid": {"viscosity": 1e-3, "wall_model": "log"},
        "initial": {"velocity": [1, 0.2, 0.1]},
        "boundary": {"z": ends},
        "body": [meshes.body(either.folder, np.vstack(shelves))],
        "output": {"monitor_every": 4},
    }
    resident = either.run(deck)
    budget = resident.summary["device_bytes"] // 3
    for ranks, joined in [(1, {}), (1, {"SPILLWAY_JOINED": "1"}), (2, {})]:
        tight = either.run(
            deck, ranks=ranks, env=joined, memory__device_budget=budget, memory__steps_per_pass=4
        )
        assert "boundary data streamed" in tight.out
        assert tight.summary["device_bytes"] <= budget
        assert tight.bits == resident.bits
