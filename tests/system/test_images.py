"""Rock images as labs deliver them. tifffile and tiffcp write the files."""

import gzip
import json
import os
import shutil
import struct
import subprocess

import numpy as np
import pytest
import tifffile
from cases import porous
from harness import shared

PORES = porous((12, 21, 37), 0.6)
GREY = np.where(PORES, 0, 255).astype("u1")
CROP = [[17, 3, 2], [35, 20, 11]]


def scan(image, pore=0, **keys):
    return {
        "run": {"solver": "lbm", "steps": 0},
        "permeability": {"image": image, "pore": pore, "voxel_size": 1e-6, **keys},
        "output": {"snapshot_every": 1},
    }


def seen(cpu, image, pore=0, ranks=1, **keys):
    """The porosity, and where the connected pores lie."""
    result = cpu.run(scan(image, pore, **keys), code=5, ranks=ranks)
    return result.results["porosity"], result.snapshot()["solid"].tobytes()


def expected(cpu, pores=PORES):
    np.save(cpu.folder / "clean.npy", pores)
    porosity, solid = seen(cpu, "clean.npy", 1)
    assert porosity == pores.mean()
    return porosity, solid


def assert_is_the_sample(cpu, image, pore=0, **keys):
    assert seen(cpu, image, pore, **keys) == expected(cpu)
    assert seen(cpu, image, pore, crop=CROP, **keys) == expected(cpu, PORES[2:11, 3:20, 17:35])


def write_tiff(file, values, **options):
    tifffile.imwrite(file, values, **{"photometric": "minisblack", **options})
    return file


def write_slices(folder, name="s{}.tif", write=write_tiff):
    folder.mkdir(exist_ok=True)
    for z, plane in enumerate(GREY):
        write(folder / name.format(z + 1), plane)
    return folder


WIDE = np.where(PORES, 258, 513)
FORMS = {
    "plain": (GREY, 0, {}),
    "bigtiff": (GREY, 0, {"bigtiff": True, "byteorder": ">"}),
    "1 bit": (PORES, 1, {"rowsperstrip": 4}),
    "1 bit, white is zero": (PORES, 1, {"photometric": "miniswhite"}),
    "16 bits": (WIDE.astype("u2"), 258, {"byteorder": ">", "compression": "zlib", "predictor": 2}),
    "signed": (-WIDE.astype("i2"), [-300, 0], {"tile": (16, 16)}),
    "float": (np.where(PORES, 0.1, 0.7).astype("f4"), 0.1, {}),
    "imagej": (GREY, 0, {"imagej": True, "metadata": {"axes": "ZYX"}}),
    "imagej of one page": (
        WIDE.astype("u2"),
        258,
        {"imagej": True, "truncate": True, "byteorder": ">"},
    ),
    "tifffile of one page": (GREY, 0, {"truncate": True}),
    "palette": (GREY, 0, {"photometric": "palette", "colormap": np.ones((3, 256), "u2")}),
    "grey as rgb": (np.stack([GREY] * 3, -1), 0, {"photometric": "rgb"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_stack(cpu, form):
    values, pore, options = FORMS[form]
    assert_is_the_sample(cpu, write_tiff(cpu.folder / "My Scan.TIF", values, **options), pore)


@pytest.mark.parametrize(
    ("form", "flags"),
    [
        ("plain", "-c lzw:2 -r 5"),
        ("plain", "-c packbits"),
        ("1 bit", "-c g4"),
        ("1 bit", "-f lsb2msb -t -w 32 -l 16"),
        ("16 bits", "-c zstd -8"),
    ],
)
def test_other_compressions(cpu, form, flags):
    values, pore, options = FORMS[form]
    first = write_tiff(cpu.folder / "a.tif", values, **options)
    subprocess.run(["tiffcp", *flags.split(), first, cpu.folder / "b.tif"], check=True)
    assert_is_the_sample(cpu, "b.tif", pore)


@pytest.mark.parametrize("form", ["plain", "imagej of one page"])
def test_a_gzipped_stack_on_several_ranks(cpu, form):
    values, pore, options = FORMS[form]
    file = write_tiff(cpu.folder / "a.tif", values, **options)
    (cpu.folder / "a.gz").write_bytes(gzip.compress(file.read_bytes()))
    assert seen(cpu, "a.gz", pore, ranks=2) == expected(cpu)


@pytest.mark.parametrize("form", [{"bigtiff": True}, {"imagej": True, "truncate": True}])
def test_a_stack_of_over_4_gib(cpu, form):
    """The file is sparse, so only the sample in its far corner takes disk space."""
    whole = tifffile.memmap(cpu.folder / "a.tif", shape=(1100, 2000, 2000), dtype="u1", **form)
    whole[-12:, -21:, -37:] = PORES
    whole.flush()
    assert seen(cpu, "a.tif", 1, crop=[[1963, 1979, 1088], [2000, 2000, 1100]]) == expected(cpu)


def test_a_thumbnail_is_no_slice(cpu):
    with tifffile.TiffWriter(cpu.folder / "a.tif") as file:
        file.write(GREY[0, ::4, ::4], subfiletype=1)
        file.write(GREY)
    assert seen(cpu, "a.tif") == expected(cpu)


def test_a_folder_of_slices(cpu):
    folder = write_slices(cpu.folder / "scan [2]", "Core 7_{}_8bit.TIFF")
    for clutter in ("Thumbs.db", "scan.log", "._Core 7_1_8bit.TIFF"):
        (folder / clutter).write_text("not a slice")
    assert_is_the_sample(cpu, "scan [2]")
    assert seen(cpu, "scan [2]/core*.tiff", ranks=2) == expected(cpu)


def test_slices_that_are_not_tiff(cpu):
    write_slices(cpu.folder, "z{:03}.npy", np.save)
    assert_is_the_sample(cpu, "z*.npy")
    write_slices(cpu.folder, "z{}0.raw", lambda file, plane: plane.astype(">u2").tofile(file))
    raw = {"dtype": "uint16", "byte_order": "big"}
    assert_is_the_sample(cpu, "z*.raw", shape=[37, 21, 12], **raw)
    assert "[37, 21, 12]" in cpu.refusal(scan("z*.raw", shape=[37, 21, 13], **raw))


@pytest.mark.parametrize(
    ("name", "values", "phrase"),
    [
        ("s5.tif", None, "missing between 's4.tif' and 's6.tif'"),
        ("s05.tif", GREY[0], "the same number"),
        ("preview.tif", GREY[0], "'preview.tif' and 's1.tif'"),
        ("s5.tif", GREY[0, 1:], "s5.tif: holds 37 x 20 values of uint8, but s1.tif holds 37 x 21"),
        ("s5.tif", GREY[0].astype("u2"), "of uint16"),
        ("s5.tif", GREY, "holds 12 planes"),
    ],
)
def test_an_odd_slice_is_named(cpu, name, values, phrase):
    file = write_slices(cpu.folder / "scan") / name
    if values is None:
        file.unlink()
    else:
        write_tiff(file, values)
    assert phrase in cpu.refusal(scan("scan"))


def test_what_is_no_stack_is_refused(cpu):
    def refusal(values, **options):
        return cpu.refusal(scan(write_tiff(cpu.folder / "a.tif", values, **options)))

    assert "in colour" in refusal(np.stack([GREY, GREY, ~GREY], -1), photometric="rgb")
    planes = {"photometric": "rgb", "planarconfig": "separate", "metadata": None}
    assert "minisblack" in refusal(GREY[:3], **planes)
    assert "hyperstack of 12 channel(s), 2 slice(s)" in refusal(np.stack([GREY] * 2), imagej=True)
    assert "16-bit samples" in refusal(GREY.astype("f2"))
    write_tiff(cpu.folder / "a.tif", GREY[0])
    assert "page 2 holds 37 x 20" in refusal(GREY[0, 1:], append=True)
    assert "remove this key" in cpu.refusal(scan(write_tiff(cpu.folder / "b", GREY), dtype="int8"))
    (cpu.folder / "empty").mkdir()
    assert "empty/*.raw" in cpu.refusal(scan("empty"))
    assert "no file matches" in cpu.refusal(scan("empty/*.tif"))
    (cpu.folder / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    assert "is a PNG file" in cpu.refusal(scan("a.png"))


@pytest.mark.parametrize("form", ["plain", "16 bits", "imagej", "imagej of one page"])
@pytest.mark.parametrize("share", [0.01, 0.5, 0.95])
def test_a_stack_that_was_cut_short_is_no_thinner_sample(cpu, form, share):
    values, pore, options = FORMS[form]
    file = write_tiff(cpu.folder / "a.tif", values, **options)
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    message = cpu.refusal(scan(file, pore))
    assert message.count("\n") == 1
    assert "a.tif" in message
    assert "again" in message


@pytest.mark.parametrize(
    ("tags", "phrase"),
    [
        ({"ImageWidth": 2**24 + 1}, "from 1 to 16,777,216"),
        ({"ImageWidth": 2**15, "ImageLength": 2**15}, "at most 268,435,456"),
        ({"TileWidth": 2**16, "TileLength": 2**16}, "limit of 1,024 MiB"),
    ],
)
def test_a_header_past_the_limits(cpu, tags, phrase):
    file = write_tiff(cpu.folder / "a.tif", GREY[0], tile=(48, 48), compression="zlib")
    content = bytearray(file.read_bytes())
    with tifffile.TiffFile(file) as tiff:
        for name, value in tags.items():
            struct.pack_into("<I", content, tiff.pages[0].tags[name].valueoffset, value)
    file.write_bytes(content)
    assert phrase in cpu.refusal(scan(file))


def test_a_stack_as_a_field(cpu):
    values = np.random.default_rng(2).random((5, 4, 6), "f4")
    deck = {
        "run": {"solver": "heat", "steps": 0},
        "grid": {"cells": [6, 4, 5], "spacing": 1},
        "heat": {"diffusivity": 1},
        "initial": {"temperature": {"file": write_tiff(cpu.folder / "a.tif", values)}},
        "output": {"snapshot_every": 1},
    }
    assert np.array_equal(cpu.run(deck).snapshot()["temperature"], values)
    assert "set grid.cells to [6, 4, 5]" in cpu.refusal(deck, grid__cells=[5, 4, 6])


@pytest.mark.parametrize(
    "name",
    ["berea_200.npy.gz", "berea_pore_110.tif", "berea_pore_110.raw.gz", "fontainebleau_480.raw.gz"],
)
def test_the_rock_samples(cpu, name):
    facts = json.loads(shared("samples/expected.json").read_text())[f"rock/{name}"]
    keys = {"shape": facts["shape_zyx"][::-1]} if ".raw" in name else {}
    deck = scan(shared(f"samples/rock/{name}"), facts["pore_value"], **keys)
    deck["output"] = {}
    if np.prod(facts["shape_zyx"]) > 10**7 and "SPILLWAY_LARGE_TESTS" not in os.environ:
        pytest.skip("takes 5 GB of memory and 14 GB of disk; set SPILLWAY_LARGE_TESTS=1")
    result = cpu.run(deck, permeability__axis="all", code=5)
    assert result.summary["cells"] == facts["shape_zyx"][::-1]
    for axis in "xyz":
        assert result.results[axis]["porosity"] == facts["porosity"]
        assert result.results[axis]["connected_porosity"] == facts["connected_porosity"][axis]
    shutil.rmtree(result.folder)
