"""A mesh is the union of its shells, however they were drawn and exported."""

import gzip
import itertools

import meshes
import numpy as np
import pytest
from harness import Result, peak_memory
from test_geometry import centres, still, voxels

BOXES = {
    "shared edge": [([-5, -5, -5], [5, -1, 2]), ([-5, -5, -5], [-1, 5, 2])],
    "shared face": [([-5, -3, -3], [0, 3, 3]), ([0, -3, -3], [5, 3, 3])],
    "shared face and overlap": [([-5, -3, -3], [0, 3, 3]), ([-5, -3, -3], [5, 3, 3])],
    "shared vertex": [([-5, -5, -5], [1, 2, 3]), ([-5, -5, -5], [3, 1, 2])],
    "touching at an edge": [([-5, -5, -3], [0, 0, 3]), ([0, 0, -3], [5, 5, 3])],
    "nested": [([-5, -5, -5], [5, 5, 5]), ([-2, -2, -2], [2, 2, 2])],
    "bricks": [(c, np.add(c, 3)) for c in itertools.product([-6, -3, 0, 3], repeat=3)][:-5],
}


def union(boxes):
    """The boxes' corners lie half a cell beyond these numbers."""
    at = np.moveaxis(centres(), 0, -1)
    return np.any([((at > low) & (at <= high)).all(-1) for low, high in boxes], axis=0)


def drawn(boxes):
    return np.vstack([meshes.box(low, high) for low, high in boxes]) + 0.5


@pytest.mark.parametrize("name", BOXES)
def test_the_solid_is_the_union(cpu, name):
    mesh, random = drawn(BOXES[name]), np.random.default_rng(1)
    messy = random.permutation(np.vstack([mesh, mesh[::2], mesh[::3, ::-1]]))
    for form in mesh, messy:
        result = cpu.run(still([meshes.body(cpu.folder, form)]))
        assert np.array_equal(result.snapshot()["solid"], union(BOXES[name]))
        assert result.results["bodies"]["body"]["open_edges"] == 0


@pytest.mark.parametrize("copies", [1, 2])
def test_a_room_between_touching_boxes_stays_fluid(cpu, copies):
    boxes = [(c, np.add(c, 4)) for c in itertools.product([-6, -2, 2], repeat=3) if c != (-2,) * 3]
    assert np.array_equal(voxels(cpu, np.vstack([drawn(boxes)] * copies)), union(boxes))


def test_a_hole_in_one_of_two_touching_boxes(cpu):
    boxes = BOXES["shared face"]
    mesh = drawn(boxes)
    holed = np.delete(mesh, np.argmax(mesh[:, :, 0].min(1)), axis=0)
    result = cpu.run(still([meshes.body(cpu.folder, holed)]))
    assert np.array_equal(result.snapshot()["solid"], union(boxes))
    assert result.results["bodies"]["body"]["open_edges"] == 3


def test_a_shell_that_passes_through_itself_is_filled(cpu):
    """A prism over a pentagram, whose middle the outline goes round twice."""
    angles = 4 * np.pi * np.arange(5) / 5
    ring = [(6.3 * np.cos(a), 6.3 * np.sin(a)) for a in angles]
    facets = []
    for p, q in zip(ring, ring[1:] + ring[:1], strict=True):
        facets += list(meshes.sheet((*p, -2.5), (*q, -2.5), (*q, 2.5), (*p, 2.5)))
        facets += [[(0, 0, z), (*p, z), (*q, z)] for z in (-2.5, 2.5)]
    assert voxels(cpu, np.array(facets))[5:10, 6:9, 6:9].all()


def test_a_bowl_drawn_from_both_sides_stays_a_thin_wall(cpu):
    ball = meshes.sphere(5.2, 200)
    bowl = ball[ball.mean(1)[:, 0] > 0]
    assert not voxels(cpu, np.vstack([bowl, bowl[:, ::-1]])).any()
    assert np.array_equal(voxels(cpu, np.vstack([bowl, bowl])), voxels(cpu, bowl))


def blown(cpu, mesh):
    deck = still([meshes.body(cpu.folder, mesh)])
    return cpu.run(deck, run__steps=10, initial__velocity=[1, 0.3, 0], output__snapshot_every=0)


def test_repeated_facets_change_no_result(cpu):
    ball = meshes.sphere(4.2, 100)
    clean = blown(cpu, ball)
    for extra in [ball], [ball[:, ::-1]], [ball, np.roll(ball, 1, axis=1)], [ball[::7]]:
        found = blown(cpu, np.vstack([ball, *extra]))
        assert found.bits == clean.bits
        assert (found.folder / "surface.vtp").read_bytes() == (
            clean.folder / "surface.vtp"
        ).read_bytes()


def test_buried_facets_carry_no_force_and_no_pressure(cpu):
    outer = meshes.box([-3.2] * 3, [3.2] * 3)
    found = blown(cpu, np.vstack([outer, meshes.box([-3.1] * 3, [3.1] * 3)]))
    assert found.bits[3] == blown(cpu, outer).bits[3]
    surface = found.surface()
    is_inner = np.abs(surface["corners"]).max(axis=(1, 2)) < 3.15
    assert np.array_equal(np.isnan(surface["pressure_coefficient"]), is_inner)


@pytest.mark.parametrize(("encoding", "filler"), [("utf-8", "x"), ("utf-16", " ")])
def test_an_endless_line_is_not_held(cpu, encoding, filler):
    head, tail = meshes.ascii_stl(one=meshes.octahedron(4.5)).decode().split("endfacet", 1)
    with gzip.open(cpu.folder / "a.gz", "wt", 1, encoding) as file:
        file.writelines([head, "endfacet ", *[filler * 2**20] * 64, tail])
    small = meshes.body(cpu.folder, meshes.octahedron(4.5))

    def peak(body):
        folder = cpu.folder / body["name"]
        used = peak_memory(cpu.command("run", cpu.deck(still([body])), "--output", folder))
        assert Result(folder).snapshot()["solid"].sum() == 129
        return used

    assert peak({"name": "long", "file": cpu.folder / "a.gz"}) < peak(small) + 20e6


def test_what_would_be_lost_is_refused(cpu):
    def refusal(mesh):
        return cpu.refusal(still([meshes.body(cpu.folder, mesh)]))

    shape = meshes.octahedron(4.5)
    text, binary = meshes.ascii_stl(one=shape), meshes.binary_stl(shape)
    assert "more triangles than the 8" in refusal(binary + binary)
    assert "more triangles than the 8" in refusal(binary + binary[84:])
    spaced = text.replace(b"vertex ", b"vertex 1 ", 1).replace(b"\n", b"\r\n")
    assert "body.stl:4: a vertex has more than three numbers" in refusal(spaced)
