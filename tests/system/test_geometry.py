"""Reading meshes and turning them into cells."""

import gzip
import json

import matplotlib.image
import meshes
import numpy as np
import pytest
from harness import shared


def still(bodies, cells=(15, 15, 15), origin=(-7.5, -7.5, -7.5), spacing=1):
    return {
        "run": {"solver": "lbm", "steps": 0},
        "grid": {"cells": list(cells), "spacing": spacing, "origin": list(origin)},
        "fluid": {"viscosity": spacing, "reference_velocity": 1},
        "body": bodies,
        "output": {"snapshot_every": 1},
    }


def voxels(cpu, mesh, **keys):
    return cpu.run(still([meshes.body(cpu.folder, mesh, **keys)])).snapshot()["solid"] == 1


def centres():
    return np.indices((15, 15, 15))[::-1] - 7


@pytest.mark.parametrize("ranks", [1, 3])
def test_rays_through_vertices_and_edges(cpu, ranks):
    result = cpu.run(still([meshes.body(cpu.folder, meshes.octahedron(4.5))]), ranks=ranks)
    assert result.results["bodies"]["body"]["solid_cells"] == 129
    assert np.array_equal(result.snapshot()["solid"], np.abs(centres()).sum(0) < 4.5)


def test_a_face_through_cell_centres_keeps_the_volume(cpu):
    assert voxels(cpu, meshes.box([-2, -3, 0], [2, 3, 5])).sum() == 4 * 6 * 5


def test_scale_then_rotate_then_translate(cpu):
    unit = meshes.box([0.1, 0.1, 0.1], [2.1, 1.1, 0.6])
    solid = voxels(cpu, unit, scale=2, rotate_degrees=[90, 0, 90], translate=[-3, 0, 1])
    x, y, z = centres()
    assert np.array_equal(solid, (x == -2) & (y >= 1) & (y <= 4) & (z >= 2) & (z <= 3))


def test_holes_cracks_and_overlaps_are_filled(cpu):
    ball = meshes.sphere(6.2, 400)
    whole = voxels(cpu, ball)
    assert abs(whole.sum() / (4 / 3 * np.pi * 6.2**3) - 1) < 0.03

    holed = ball[np.abs(ball.mean(1)[:, 0]) < 5.9]
    result = cpu.run(still([meshes.body(cpu.folder, holed)]))
    edges = result.results["bodies"]["body"]["open_edges"]
    assert f"has {edges} open edges" in result.err
    assert "around (-5." in result.err
    assert (result.snapshot()["solid"] != whole).sum() < 0.02 * whole.sum()

    cracked = ball + 1e-3 * (ball.mean(1, keepdims=True) > 0)
    assert (voxels(cpu, cracked) != whole).sum() < 0.02 * whole.sum()

    bar = meshes.box([-20, -1.5, -1.5], [20, 1.5, 1.5])
    assert np.array_equal(voxels(cpu, np.vstack([ball, bar])), whole | voxels(cpu, bar))


def test_the_first_body_owns_a_shared_cell(cpu):
    cube = meshes.box([-2.5] * 3, [2.5] * 3)
    bodies = [
        meshes.body(cpu.folder, cube, "a"),
        meshes.body(cpu.folder, cube, "b", translate=[2, 0, 0]),
    ]
    found = cpu.run(still(bodies)).results["bodies"]
    assert (found["a"]["solid_cells"], found["b"]["solid_cells"]) == (125, 50)


@pytest.mark.parametrize("x", [0.0, 0.5, 0.27])
@pytest.mark.parametrize("thickness", [0, 0.1])
def test_a_sheet_or_a_thin_plate_blocks_the_flow(cpu, x, thickness):
    corners = [[x, -9, -9], [x, 9, -9], [x, 9, 9], [x, -9, 9]]
    mesh = meshes.box([x, -9, -9], [x + thickness, 9, 9]) if thickness else meshes.sheet(*corners)
    deck = still([meshes.body(cpu.folder, mesh)], cells=(15, 2, 3), origin=(-7.5, 0, 0))
    result = cpu.run(
        deck, run__steps=4000, fluid__acceleration=[1e-3, 0, 0], output__snapshot_every=0
    )
    assert abs(result.table("monitor")["velocity_x"][-1]) < 1e-5
    # At rest, the sheet carries the weight of the fluid, give or take a cell.
    assert result.table("forces")["body.force_x"][-1] == pytest.approx(1e-3 * 15 * 6, rel=0.07)


def test_a_hole_is_located_without_rounding_noise(cpu):
    mesh = meshes.sheet([-50, -100, 0], [50, -100, 0], [50, 100, 0], [-50, 100, 0])
    wing = meshes.body(cpu.folder, mesh, scale=0.001, rotate_degrees=[0, 30, 0])
    result = cpu.run(still([wing], origin=[-0.15] * 3, spacing=0.02))
    assert "4 open edges, 4 around (0, 0, 0)" in result.err


def test_every_form_of_a_file_gives_the_same_cells(cpu):
    shape = meshes.octahedron(4.5)
    text, binary = meshes.ascii_stl(one=shape), meshes.binary_stl(shape)
    forms = [
        text.upper().replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + text.replace(b"\n", b"\r"),
        text.replace(b"\n", b" "),
        text.replace(b".", b","),
        text.replace(b"endsolid one\n", b""),
        text.decode().encode("utf-16"),
        gzip.compress(text),
        gzip.compress(binary),
        binary + b"\0\0",
        binary[:80] + bytes(4) + binary[84:],
    ]
    for form in forms:
        assert voxels(cpu, form).sum() == 129, form[:60]


def test_bad_meshes_and_places(cpu):
    shape = meshes.octahedron(4.5)
    text, binary = meshes.ascii_stl(one=shape), meshes.binary_stl(shape)

    def refusal(mesh, **keys):
        return cpu.refusal(still([meshes.body(cpu.folder, mesh, **keys)]))

    assert "body.stl: holds 474 bytes" in refusal(binary[:-10])
    assert "ends inside a facet" in refusal(text[: text.index(b"endloop")])
    assert "body.stl:4:" in refusal(text.replace(b"vertex ", b"vertex x", 1))
    assert "no triangles" in refusal(b"")
    assert "not a number" in refusal(shape * np.nan)
    for keys in (
        {"scale": 1e-3},
        {"scale": 1e3, "translate": [9000, 0, 0]},
        {"translate": [0, 20, 0]},
    ):
        message = refusal(shape, **keys)
        assert "the grid spans (-7.5, -7.5, -7.5) to (7.5, 7.5, 7.5)" in message
        assert "It spans (" in message
        assert "scale" in message


def test_preview_shows_the_body(cpu):
    deck = cpu.deck(still([meshes.body(cpu.folder, meshes.box([-2.5] * 3, [2.5] * 3))]))
    cpu.call("plan", deck, "--preview", "look.PNG")
    pixels = np.round(255 * matplotlib.image.imread(cpu.folder / "look.PNG", "png"))
    assert (pixels < 200).sum() / (pixels < 255).sum() == pytest.approx(1 / 9)


SAMPLES = """ahmed_35deg_mm.stl bullet.stl.gz flange.stl.gz block_uppercase.stl cube_crlf.stl
plate_holes.STL thin_plate.stl baffle_sheet.stl sphere_with_hole.stl block_flipped_facet.stl"""


@pytest.mark.parametrize("name", SAMPLES.split())
def test_sample_meshes(cpu, name):
    facts = json.loads(shared("samples/expected.json").read_text())[f"stl/{name}"]
    low, high = np.array(facts["bbox_min"]), np.array(facts["bbox_max"])
    h = float((high - low).max() / (128 if "plate" in name or "ahmed" in name else 64))
    cells = np.ceil((high - low) / h).astype(int) + 4
    bodies = [{"name": "b", "file": shared(f"samples/stl/{name}")}]
    deck = still(bodies, cells.tolist(), (low - 2 * h).tolist(), h)
    found = cpu.run(deck, output__snapshot_every=0).results["bodies"]["b"]
    assert (found["triangles"], found["open_edges"]) == (facts["triangles"], facts["open_edges"])
    assert np.array(found["bounds"]) == pytest.approx(np.array([low, high]), abs=1e-6 * h * 64)
    assert [solid for solid in found["solids"] if solid] == (facts.get("solid_names") or [])
    others = {"baffle_sheet.stl": 0, "block_flipped_facet.stl": 61.0237}
    if (volume := others.get(name, facts["signed_volume"])) is None:
        assert found["solid_cells"] * h**3 == pytest.approx(4 / 3 * np.pi * 1.5**3, rel=0.08)
    else:
        # Each cell that the surface cuts is right to half its volume, and the errors partly cancel.
        assert found["solid_cells"] * h**3 == pytest.approx(
            abs(volume), abs=0.2 * facts["area"] * h * bool(volume)
        )
