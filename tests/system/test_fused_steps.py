"""Steps that a GPU takes at once give the bits of the CPU's single steps."""

import pytest
from cases import stirred
from harness import sweep
from stencil_cases import HEAT_FACES, heat

FUSED = {"SPILLWAY_TILE": "0"}
NO_REPEATS = FUSED | {"SPILLWAY_JOINED": "1"}


def even_heat(cells, faces, varying):
    """Each fixed face has one temperature. Some of the cells that vary are insulators."""
    deck = heat(cells, faces, varying=False, source=False)
    if varying:
        deck["heat"]["diffusivity"] = "max(0, 0.9 + sin(x*y + z))"
    for i, (face, kind) in enumerate(deck["boundary"].items()):
        if isinstance(kind, dict):
            deck["boundary"][face] = {"type": "fixed", "value": 1.7 + i}
    deck["output"]["monitor_every"] = 11
    return deck


def vortices(cells, **fluid):
    deck = stirred(cells, "periodic", steps=41)
    deck["fluid"] |= fluid
    deck["output"]["monitor_every"] = 13
    return deck


def check(cpu, gpu, deck, env=FUSED, **options):
    trace = gpu.folder / "trace.json"
    fused = gpu.run(deck, "--trace", trace, env=env, **options)
    assert fused.bits == cpu.run(deck).bits
    assert '"leap"' in trace.read_text()
    return fused


@pytest.mark.parametrize(
    ("width", "ranks", "choice"),
    [(252, 1, ("resident", 7, 6)), (253, 2, ("streamed", 4, 20)), (126, 1, ("unified", 6, 9))],
)
@pytest.mark.parametrize("faces", HEAT_FACES)
@pytest.mark.parametrize("varying", [False, True])
def test_heat(cpu, gpu, width, ranks, choice, faces, varying):
    check(cpu, gpu, even_heat((width, 71, 29), faces, varying), ranks=ranks, **sweep(*choice))


@pytest.mark.parametrize(
    ("cells", "ranks", "choice"),
    [
        ((67, 31, 29), 1, ("resident", 7, 4)),
        ((1, 2, 1), 1, ("resident", 1, 4)),
        ((64, 28, 29), 2, ("resident", 9, 8)),
        ((33, 1, 40), 1, ("streamed", 3, 11)),
        ((34, 15, 29), 1, ("unified", 6, 12)),
    ],
)
@pytest.mark.parametrize("turbulence", ["none", "smagorinsky"])
def test_flow(cpu, gpu, cells, ranks, choice, turbulence):
    check(cpu, gpu, vortices(cells, turbulence=turbulence), ranks=ranks, **sweep(*choice))


@pytest.mark.parametrize(
    ("name", "ranks"), [("flow", 1), ("flow", 3), ("periodic", 1), ("periodic", 2), ("closed", 3)]
)
def test_passes_that_repeat_no_work(cpu, gpu, name, ranks):
    cells = (128, 9, 150)
    deck = vortices(cells) if name == "flow" else even_heat(cells, name, varying=True)
    result = check(cpu, gpu, deck, NO_REPEATS, ranks=ranks, **sweep("streamed", 4, 12))
    assert result.summary["repeated_work"] == 0


def overheating():
    deck = heat((132, 40, 9), "periodic", varying=False)
    deck["heat"]["source"] = 1e39
    deck["initial"]["temperature"] = "1e38 * (2.8 + 0.2 * sin(x/3 + 1) * sin(y/2) * cos(z))"
    return deck


@pytest.mark.parametrize(
    "deck", [overheating(), *(vortices((40, 20, 9), acceleration=[a, 0, 0]) for a in (20, 23, 60))]
)
def test_a_fault_has_its_own_step_and_cell(cpu, gpu, deck):
    quiet = {"output__monitor_every": 0, "code": 3}
    fused = gpu.run(deck, env=FUSED, **quiet)
    assert fused.err.splitlines()[-1] == cpu.run(deck, **quiet).err.splitlines()[-1]
