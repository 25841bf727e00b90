"""Pressure and flow-rate faces, vessels, openings, sections and run.steady."""

import meshes
import numpy as np
import pytest
from ducts import flow_rate, manifold, pipe, pressure, slit, tube, vessel
from harness import sweep


def sections(result, quantity="flow_rate"):
    return {name: values[quantity] for name, values in result.results["sections"].items()}


@pytest.mark.parametrize("level", [0, 101325])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_pressure_drives_poiseuille_flow(cpu, sign, level):
    drop = sign * 1e-3
    result = cpu.run(slit(pressure(level + drop), pressure(level), steady=1e-4))
    middle = result.results["sections"]["middle"]
    assert middle["flow_rate"] == pytest.approx(drop * 24**3 / (12 * 0.1 * 48), rel=0.003)
    assert middle["area"] == pytest.approx(24)
    line = result.snapshot()["pressure"][0].mean(0) - level
    assert line == pytest.approx(drop * (1 - (np.arange(48) + 0.5) / 48), abs=0.005 * abs(drop))
    assert middle["pressure"] - level == pytest.approx(drop / 2, rel=0.01)
    assert not result.summary["warnings"]


def test_a_flow_rate_is_exact_and_gives_poiseuilles_drop(cpu):
    deck = slit(flow_rate(0.1), cells=(96, 24), steady=1e-5)
    deck["section"].append({"name": "later", "axis": "x", "position": 70.3})
    result = cpu.run(deck)
    assert sections(result) == pytest.approx({"middle": 0.1, "later": 0.1}, rel=1e-4)
    first, second = sections(result, "pressure").values()
    assert (first - second) / 22.3 == pytest.approx(12 * 0.1 * 0.1 / 24**3, rel=0.01)


@pytest.mark.parametrize(
    "shape", [{"axis": 0}, {"axis": 1, "beyond": 0}, {"axis": 2, "beyond": 0, "lids": False}]
)
def test_a_round_pipe_has_hagen_and_poiseuilles_flow(cpu, shape):
    result = cpu.run(pipe(cpu.folder, **shape))
    middle = result.results["sections"]["middle"]
    assert middle["flow_rate"] == pytest.approx(np.pi * 12**4 * 1e-4 / (8 * 0.1 * 8), rel=0.012)
    assert middle["area"] == pytest.approx(np.pi * 12**2, rel=0.004)
    assert not result.summary["warnings"]


def test_what_enters_a_manifold_leaves_it(cpu):
    flows = sections(cpu.run(manifold(cpu.folder)))
    assert flows["feed"] == pytest.approx(0.5, rel=1e-3)
    assert flows["near"] + flows["far"] == pytest.approx(0.5, rel=1e-3)
    assert flows["near"] > flows["far"] > 0


def test_openings_on_one_face_have_conditions_of_their_own(cpu):
    deck = manifold(cpu.folder)
    deck["opening"][0] |= flow_rate(0.2)
    flows = sections(cpu.run(deck, boundary__x_min="wall"))
    assert flows == pytest.approx({"feed": 0, "near": -0.2, "far": 0.2}, abs=2e-4)


@pytest.mark.parametrize("precision", ["fp32", "fixed16"])
def test_a_manifold_has_the_same_bits_however_it_is_run(either, cpu, precision):
    deck = manifold(cpu.folder)
    deck["run"] = {"solver": "lbm", "steps": 70, "precision": precision}
    deck["opening"][0] |= flow_rate("-0.2 * tanh(t / 30)")
    expected = cpu.run(deck, output="expected").bits
    for choice in [{}, sweep("streamed", 2, 5), sweep("unified", 6, 2), {"ranks": 3}]:
        assert either.run(deck, **choice).bits == expected, choice
    first = either.run(deck, run__steps=27, output__checkpoint_every=27)
    assert either.run(deck, "--resume", output=first.folder, ranks=2).bits == expected


def test_gravity_drains_a_slit_whose_ends_are_at_one_pressure(cpu):
    deck = slit(pressure(0), steady=1e-4)
    deck["fluid"]["acceleration"] = [2e-5, 0, 0]
    assert sections(cpu.run(deck))["middle"] == pytest.approx(2e-5 * 24**3 / 1.2, rel=0.003)


def test_a_steady_run_stops_within_its_tolerance(cpu):
    deck = slit(pressure(1e-5), cells=(8, 48), steps=300000)
    loose, tight = (cpu.run(deck, run__steady=tolerance) for tolerance in (1e-2, 1e-5))
    assert loose.summary["steps"] < tight.summary["steps"] < 300000
    assert loose.results["converged"] and loose.results["estimated_error"] <= 1e-2
    assert sections(loose) == pytest.approx(sections(tight), rel=1e-2)
    resumed = cpu.run(deck, run__steady=1e-2, run__steps=3333, code=5)
    assert resumed.results["converged"] is False
    assert "may still change" in resumed.err
    assert cpu.run(deck, "--resume", run__steady=1e-5, output=resumed.folder).bits == tight.bits


def test_the_plan_of_a_run_with_no_end_says_what_it_counts(cpu):
    deck = slit(pressure(1e-3), steady=1e-3)
    del deck["run"]["steps"]
    said = cpu.call("plan", cpu.deck(deck)).stdout
    assert "until it settles; time and disk below are for 100,000 of them" in said


def test_the_plan_of_a_flow_that_may_settle_gives_its_steps_as_a_limit(cpu):
    deck = slit(pressure(1e-3), steady=1e-3)
    assert "or fewer if it settles" in cpu.call("plan", cpu.deck(deck)).stdout
    del deck["run"]["steady"]
    assert "settles" not in cpu.call("plan", cpu.deck(deck)).stdout


def test_a_flow_that_sheds_vortices_is_not_called_steady(cpu):
    deck = slit({"type": "velocity", "value": [1, 0, 0]}, "outflow", (120, 41), 0.04, steady=1e-2)
    deck["body"] = [meshes.body(cpu.folder, tube([20, 19, -2], [20, 19, 2], 4))]
    assert cpu.run(deck, run__steps=20000, code=5).results["converged"] is False


def test_a_run_with_no_end_gives_up_when_only_scatter_is_left(cpu):
    deck = slit(pressure(1e-3), cells=(8, 12), precision="fixed16", steady=1e-6)
    del deck["run"]["steps"]
    stalled = cpu.run(deck, code=5)
    assert "has stopped settling" in stalled.err
    assert stalled.results["converged"] is False
    assert sections(stalled)["middle"] == pytest.approx(1e-3 / 8 * 12**3 / 1.2, rel=0.01)
    first = cpu.run(deck, run__steps=77777, code=5)
    assert cpu.run(deck, "--resume", output=first.folder, code=5).bits == stalled.bits
    end = stalled.summary["steps"] + 9000
    later = cpu.run(deck, "--resume", output=stalled.folder, run__steps=end, code=5)
    assert later.summary["steps"] == end
    assert cpu.run(deck, "--resume", output=stalled.folder, run__steady=0.1).results["converged"]


def changed(deck, table, index, **keys):
    deck[table][index] |= keys
    return deck


def leaky(folder):
    mesh = tube([-3, 13, 13], [6, 13, 13], 12, lids=False)
    return pipe(folder) | {"body": [vessel(folder, mesh)]}


def sealed(folder):
    deck = pipe(folder) | {"body": [vessel(folder, tube([-3, 13, 13], [6, 13, 13], 12))]}
    deck["boundary"] = {"x_min": flow_rate(1), "x_max": "outflow"}
    return deck


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (leaky, ["vessel 'vessel' leaks", "(6, 13, 13)", "Close the hole"]),
        (sealed, ["boundary.x_min", "no other face balances it"]),
        (lambda _: slit(flow_rate(1), "wall"), ["boundary.x_min", "no other face balances it"]),
        (lambda _: slit("pressure"), ["boundary.x_min", "needs its pressure"]),
        (lambda _: slit(flow_rate("y")), ["x_min.value", "must be one number"]),
        (
            lambda f: changed(manifold(f), "opening", 1, position=[18, 7, 22]),
            ["opening.1.position", "no fluid at (18, 7, 22)"],
        ),
        (
            lambda f: changed(manifold(f), "opening", 1, position=[13, 7, 22]),
            ["opening.1.position", "same patch of fluid as opening 'near'"],
        ),
        (
            lambda f: changed(manifold(f), "section", 0, position=31),
            ["section 'feed' cuts no fluid"],
        ),
        (
            lambda f: changed(manifold(f), "section", 0, position=33),
            ["section.0.position", "from 0 to 32"],
        ),
    ],
)
def test_a_deck_that_cannot_work_is_refused(cpu, make, words):
    message = cpu.refusal(make(cpu.folder))
    assert [word for word in words if word not in message] == []
