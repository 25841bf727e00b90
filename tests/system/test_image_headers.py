"""What a TIFF header says of its axes and voxels, and scans whose outside looks like pore."""

import json
import re

import numpy as np
import pytest
import tifffile
from test_fields import showing
from test_images import GREY, PORES, expected, scan, seen, write_slices, write_tiff


def looked_at(cpu, image, pore=0, ranks=1, **keys):
    return cpu.run(scan(image, pore, **keys), code=None, ranks=ranks)


def warnings(result):
    return " ".join(result.summary["warnings"])


@pytest.mark.parametrize("axes", ["ZCYX", "TZYX"])
@pytest.mark.parametrize("form", [{"ome": True}, {"imagej": True}, {}, {"truncate": True}])
def test_channels_and_times_are_no_slices(cpu, axes, form):
    file = write_tiff(cpu.folder / "a.tif", np.stack([GREY] * 2), metadata={"axes": axes}, **form)
    assert "one channel of one time frame" in cpu.refusal(scan(file))


def test_a_lone_time_axis_draws_a_warning(cpu):
    file = write_tiff(cpu.folder / "a.tif", GREY, ome=True, metadata={"axes": "TYX"})
    assert "12 planes time frames" in warnings(looked_at(cpu, file))


@pytest.mark.parametrize("form", [{"truncate": True}, {"ome": True}, {}])
def test_axes_of_length_one_are_ignored(cpu, form):
    file = write_tiff(cpu.folder / "a.tif", GREY[None, :, None], **form)
    assert seen(cpu, file) == expected(cpu)


@pytest.mark.parametrize("slices", [3, 4])
@pytest.mark.parametrize("form", [{}, {"tile": (16, 16), "compression": "zlib"}])
def test_slices_stored_as_colour_planes(cpu, slices, form):
    planes = {"photometric": "rgb", "planarconfig": "separate", **form}
    file = write_tiff(cpu.folder / "a.tif", GREY[:slices], **planes)
    assert seen(cpu, file) == expected(cpu, PORES[:slices])


def ome(pixels):
    return (
        '<?xml version="1.0"?><ome:OME xmlns:ome="ome"><ome:Image><ome:Pixels SizeC="1" SizeT="1" '
        f'SizeZ="12">{pixels}</ome:Pixels></ome:Image></ome:OME>'
    )


def test_ome_pages_in_another_order(cpu):
    places = "".join(f'<ome:TiffData IFD="{i}" FirstZ="{11 - i}"/>' for i in range(12))
    file = write_tiff(cpu.folder / "a.tif", GREY[::-1], description=ome(places), metadata=None)
    assert seen(cpu, file) == expected(cpu)


@pytest.mark.parametrize("description", [ome(""), '{"shape": [12, 21, 37]}'])
def test_a_description_counts_the_pages_of_a_stack_but_not_of_a_slice(cpu, description):
    def write(file, values):
        return write_tiff(file, values, description=description, metadata=None)

    assert "fewer than the 12" in cpu.refusal(scan(write(cpu.folder / "a.tif", GREY[:7])))
    assert seen(cpu, write_slices(cpu.folder / "scan", write=write)) == expected(cpu)


def test_a_folder_of_two_channels(cpu):
    for channel in 1, 2:
        write_slices(cpu.folder / "scan", f"z{{}}_c{channel}.tif")
    assert "slices and channels" in cpu.refusal(scan("scan"))
    assert seen(cpu, "scan/*_c2.tif") == expected(cpu)


def calibrated(file, form, x, y, z):
    """The sides are in micrometres."""
    if form == "ome":
        sizes = {"PhysicalSizeX": x, "PhysicalSizeY": y, "PhysicalSizeZ": 1000 * z}
        notes = {"axes": "ZYX", "PhysicalSizeZUnit": "nm", **sizes}
        return write_tiff(file, GREY, ome=True, metadata=notes)
    notes = {"axes": "ZYX", "spacing": z, "unit": "um"}
    return write_tiff(
        file, GREY, imagej=form == "imagej", resolution=(1 / x, 1 / y), metadata=notes
    )


@pytest.mark.parametrize("form", ["ome", "imagej", "tifffile"])
def test_the_voxel_size_of_a_header(cpu, form):
    file = calibrated(cpu.folder / "a.tif", form, 1, 1, 1)
    assert "spacing" not in warnings(looked_at(cpu, file))
    assert "1e-06 x 1e-06 x 1e-06 m" in warnings(looked_at(cpu, file, voxel_size=2e-6))
    calibrated(file, form, 1, 2, 3)
    assert "not cubes" in warnings(looked_at(cpu, file))
    assert seen(cpu, file) == expected(cpu, PORES.repeat(3, 0).repeat(2, 1))
    assert seen(cpu, file, voxel_size=[1e-6] * 3) == expected(cpu)
    field = showing({"file": file}, GREY.shape)
    assert "stretched" in warnings(cpu.run(field))
    assert "stretched" not in warnings(cpu.run(field, grid__spacing=[1e-6, 2e-6, 3e-6]))


@pytest.mark.parametrize("order", "CF")
def test_resampling_a_crop_on_several_ranks(cpu, order):
    np.save(cpu.folder / "a.npy", np.array(GREY, order=order))
    keys = {"voxel_size": [2e-6, 1e-6, 2.25e-6], "crop": [[3, 0, 2], [30, 21, 10]]}
    slices = ((np.arange(18) + 0.5) / 2.25).astype(int)
    assert seen(cpu, "a.npy", ranks=2, **keys) == expected(
        cpu, PORES[2:10, :, 3:30][slices].repeat(2, 2)
    )


def test_voxels_that_are_not_finite(cpu):
    values = GREY.astype("f4")
    values[3, 4, 5:8] = np.nan, np.inf, -np.inf
    tifffile.imwrite(cpu.folder / "a.tif", values)
    assert "3 voxels are NaN or infinite" in warnings(looked_at(cpu, "a.tif"))


Z, Y, X = np.indices((16, 48, 48)) + 0.5
ROCK = np.random.default_rng(6).random((8, 24, 24)).repeat(2, 0).repeat(2, 1).repeat(2, 2) < 0.3


def core_warning(cpu, pores, **keys):
    np.save(cpu.folder / "a.npy", pores)
    found = [w for w in looked_at(cpu, "a.npy", 1, **keys).summary["warnings"] if "round" in w]
    return "".join(found)


@pytest.mark.parametrize(
    ("axis", "centre", "radius"), [(0, (24, 24), 24), (1, (20, 28), 15), (2, (24, 22), 27)]
)
def test_a_round_core_is_named_with_a_crop(cpu, axis, centre, radius):
    outside = np.moveaxis(np.hypot(X - centre[0], Y - centre[1]) > radius, 0, axis)
    pores = np.moveaxis(ROCK, 0, axis)
    message = core_warning(cpu, pores | outside, ranks=1 + axis % 2)
    assert f"round core along {'zyx'[axis]}" in message
    low, high = json.loads(re.search(r"crop = (\[\[.*\]\])", message)[1])
    cropped = outside[tuple(map(slice, low[::-1], high[::-1]))]
    assert not cropped.any()
    assert cropped.size > 0.5 * (~outside).sum()
    assert not core_warning(cpu, pores & ~outside)


def array_of(period, radius, *axes):
    return sum((a % period - period / 2) ** 2 for a in axes) > radius**2


@pytest.mark.parametrize(
    "pores",
    [
        ROCK,
        np.abs(Y - 24) < 9,
        np.abs(Y - 24) > 9,
        np.hypot(X - 24, Y - 24) < 20,
        array_of(48, 20, X, Y),
        array_of(24, 12, X, Y),
        array_of(24, 10, X, Y),
        array_of(16, 8, X, Y, Z),
        array_of(24, 12, *np.indices((24, 48, 48)) + 0.5),
        array_of(32, 14, *np.indices((32, 32, 32)) + 0.5),
    ],
    ids=["rock", "slit", "plate", "duct", "fibre", "touching", "fibres", "pack", "layer", "sphere"],
)
def test_other_samples_are_no_round_cores(cpu, pores):
    assert not core_warning(cpu, pores)
