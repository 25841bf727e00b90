"""The decks in inputs/, and `spillway example`."""

import re

import pytest
from harness import ROOT, contents

DECKS = sorted(path.stem for path in (ROOT / "inputs").glob("*.toml"))


def test_the_list_describes_every_deck(cpu):
    lines = cpu.call("example").stdout.split("\n\n")[0].splitlines()
    described = dict(line.split(maxsplit=1) for line in lines)
    assert sorted(described) == DECKS
    assert described["vortex"] == "The Taylor-Green vortex at Re 1600"


@pytest.mark.parametrize("name", DECKS)
def test_a_copy_needs_no_other_file(cpu, name):
    cpu.call("example", name)
    for copy in cpu.folder.iterdir():
        assert copy.read_bytes() == (ROOT / "inputs" / copy.name).read_bytes()
    assert cpu.plan(cpu.folder / f"{name}.toml", "--gpu", "h100")["steps"] > 0


@pytest.mark.parametrize("name", DECKS)
def test_every_deck_has_a_check(name):
    """A file of tests that CI runs must reach into inputs/, and name the deck in quotes."""
    files = set((ROOT / "tests/system").glob("test_*.py")) - {
        ROOT / "tests/system/test_validation.py"
    }
    texts = [text for text in (file.read_text() for file in files) if '"inputs' in text]
    assert any(re.search(rf'"(inputs/)?{name}\.toml"', text) for text in texts)


def test_an_edited_copy_is_kept(cpu):
    cpu.call("example", "Sphere.toml")
    cpu.call("example", "sphere")
    (cpu.folder / "sphere.toml").unlink()
    (cpu.folder / "sphere.stl").write_text("mine")
    before = contents(cpu.folder)
    assert "sphere.stl: is here already" in cpu.call("example", "sphere", code=2).stderr
    assert "did you mean 'vortex'" in cpu.call("example", "vortx", code=2).stderr
    assert "no example" in cpu.call("example", "../inputs/heat", code=2).stderr
    assert contents(cpu.folder) == before


def test_the_rock_matches_zick_and_homsy(either):
    """J. Fluid Mech. 115 (1982) 13: a solid fraction of 0.216 has the drag factor 7.442."""
    exact = 2 * (0.372210 * 40e-6) ** 2 / (9 * 0.216 * 7.442)
    results = either.run(ROOT / "inputs/rock.toml").results
    assert results["converged"]
    assert results["permeability_m2"] == pytest.approx(exact, rel=0.02)


def test_the_sphere_tends_to_the_drag_of_johnson_and_patel(cpu):
    """J. Fluid Mech. 378 (1999) 19. Two coarse grids are extrapolated at second order, and the
    tunnel's walls, which block 3 % of the stream, are left in."""

    def drag(cells):
        brief = {"run__end_time": 8, "output__average_from": 6}
        result = cpu.run(ROOT / "inputs/sphere.toml", parameters__cells_per_diameter=cells, **brief)
        return result.results["bodies"]["sphere"]["mean_coefficient_x"]

    assert (64 * drag(8) - 36 * drag(6)) / (64 - 36) == pytest.approx(1.087, rel=0.05)
