"""Fields from files. A heat run of no steps shows in its snapshot what was read."""

import gzip
import itertools
import json
import struct

import h5py
import numpy as np
import pytest
from cases import stirred
from harness import shared

VALUES = np.random.default_rng(3).integers(1500, 4500, (5, 4, 6)).astype(float)  # [z, y, x]


def showing(field, shape=VALUES.shape):
    return {
        "run": {"solver": "heat", "steps": 0, "precision": "fp64"},
        "grid": {"cells": list(shape[::-1]), "spacing": 1},
        "heat": {"diffusivity": 1},
        "initial": {"temperature": field},
        "output": {"snapshot_every": 1},
    }


def read(cpu, file, shape=VALUES.shape, **keys):
    return cpu.run(showing({"file": file, **keys}, shape)).snapshot()["temperature"]


def as_speed(file, **keys):
    return {
        "run": {"solver": "wave", "steps": 0},
        "grid": {"cells": list(VALUES.shape[::-1]), "spacing": 10},
        "wave": {"speed": {"file": file, **keys}},
        "source": [{"position": [10, 10, 10], "frequency": 10}],
    }


def packed(file):
    copy = file.with_name(file.name + ".gz")
    copy.write_bytes(gzip.compress(file.read_bytes()))
    return copy


def segy(file, traces, lines=None, order=">", code=5, extended=b"", count=None, **wrong):
    """`traces` is indexed [trace, sample]; `lines` holds an inline and a crossline for each."""
    dtype = {1: "u4", 2: "i4", 3: "i2", 5: "f4", 6: "f8", 11: "u2"}[code]
    header = bytearray(" ".encode("cp037") * 3200 + bytes(400))
    struct.pack_into(order + "H", header, 3220, wrong.get("file_samples", traces.shape[1]))
    struct.pack_into(order + "h", header, 3224, code)
    struct.pack_into(order + "h", header, 3504, len(extended) // 3200 if count is None else count)
    header += extended
    for index, trace in enumerate(traces):
        words = bytearray(240)
        struct.pack_into(order + "H", words, 114, wrong.get("trace_samples", len(trace)))
        if lines is not None:
            struct.pack_into(order + "ii", words, wrong.get("line_byte", 189) - 1, *lines[index])
        header += words + trace.astype(order + dtype).tobytes()
    file.write_bytes(header)
    return file


TRACES = VALUES.reshape(5, -1).T
LINES = np.array([(100 + 2 * y, 7 + x) for y in range(4) for x in range(6)])


@pytest.mark.parametrize(
    ("fastest", "dtype"),
    list(
        zip(itertools.permutations("xyz"), ["<f4", ">f4", ">f8", "<i2", ">u2", ">i4"], strict=True)
    ),
)
def test_raw_in_any_order(cpu, fastest, dtype):
    file = cpu.folder / "a b.bin"
    file.write_bytes(
        VALUES.transpose(["zyx".index(a) for a in fastest[::-1]]).astype(dtype).tobytes()
    )
    order = "big" if dtype[0] == ">" else "little"
    keys = {"fastest": "".join(fastest), "dtype": np.dtype(dtype).name, "byte_order": order}
    assert np.array_equal(read(cpu, packed(file) if order == "big" else file, **keys), VALUES)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("flat", [False, True])
def test_npy(cpu, order, flat):
    values = VALUES[:, :1] if flat else VALUES
    np.save(cpu.folder / "a.npy", values.squeeze().astype(">f4", order=order))
    assert np.array_equal(read(cpu, cpu.folder / "a.npy", values.shape), values)


def test_hdf5(cpu):
    file = cpu.folder / "model.h5"
    with h5py.File(file, "w") as out:
        out.create_dataset("earth/vp", data=VALUES.astype(">i2"), chunks=(2, 2, 2), compression=4)
        out["earth/slice"] = VALUES[2]
    assert np.array_equal(read(cpu, file, dataset="/earth/vp"), VALUES)
    assert np.array_equal(read(cpu, packed(file), dataset="vp"), VALUES)
    assert np.array_equal(read(cpu, file, (1, 4, 6), dataset="slice"), VALUES[2:3])
    assert "/earth/slice or /earth/vp" in cpu.refusal(showing({"file": file}))


@pytest.mark.parametrize("shape", [(5, 4, 6), (5, 1, 6), (1, 4, 1)])
def test_our_own_snapshots(cpu, shape):
    first = cpu.run(showing("sin(x + 2*y*z)", shape))
    (file,) = first.folder.glob("snapshots/*.hdf")
    assert np.array_equal(read(cpu, file, shape), first.snapshot()["temperature"])


def test_a_flow_starts_from_a_snapshot(cpu):
    deck = stirred(walls="periodic", steps=0)
    deck["output"]["snapshot_every"] = 1
    first = cpu.run(deck)
    (file,) = first.folder.glob("snapshots/*.hdf")
    deck["initial"] = {"velocity": {"file": file}, "pressure": {"file": file}}
    second = cpu.run(deck, ranks=2).snapshot()
    for name, values in first.snapshot().items():
        assert second[name] == pytest.approx(values, abs=1e-6)


def test_a_file_of_several_batches(cpu):
    values = np.random.default_rng(4).integers(0, 256, (37, 500, 500), np.uint8)
    values.tofile(cpu.folder / "a.raw")
    deck = showing({"file": cpu.folder / "a.raw", "dtype": "uint8"}, values.shape)
    result = cpu.run(deck, run__precision="fp32", env={"OMP_NUM_THREADS": "3"})
    assert np.array_equal(result.snapshot()["temperature"], values)


@pytest.mark.parametrize(
    "form",
    [
        {"order": "<", "code": 3},
        {"code": 2, "extended": bytes(6400)},
        {
            "code": 6,
            "extended": bytes(3200) + "((SEG: EndText))".ljust(3200).encode("cp037"),
            "count": -1,
        },
        {"code": 11, "count": 8224},
        {"trace_samples": 462},
        {"order": "<", "file_samples": 0},
    ],
    ids=["little", "extended", "stanza", "junk", "trace count", "file count"],
)
def test_segy_volumes_in_any_trace_order(cpu, form):
    shuffle = np.random.default_rng(5).permutation(len(TRACES))
    file = segy(cpu.folder / "v.SGY", TRACES[shuffle], LINES[shuffle], **form)
    assert np.array_equal(read(cpu, file), VALUES)


@pytest.mark.parametrize(("minor", "words"), [(0, (0, 1)), (1, (1, 2))])
def test_segy_revision_2_with_longer_trace_headers_and_a_trailer(cpu, minor, words):
    """Sixty samples of padding stand for the second header. Revision 2.1 adds a survey type."""
    file = segy(cpu.folder / "a.sgy", np.pad(TRACES, [(0, 0), (60, 0)]), LINES, file_samples=5)
    content = bytearray(file.read_bytes() + bytes(3200))
    struct.pack_into(">BBxxxxHH", content, 3500, 2, minor, *words)
    struct.pack_into(">i", content, 3528, 1)
    file.write_bytes(content)
    assert np.array_equal(read(cpu, file), VALUES)


def test_segy_geometries(cpu):
    assert np.array_equal(read(cpu, packed(segy(cpu.folder / "no lines.dat", TRACES))), VALUES)
    line = segy(cpu.folder / "line.segy", TRACES[:6], LINES[:6])
    assert np.array_equal(read(cpu, line, (5, 1, 6)), VALUES[:, :1])
    moved = segy(cpu.folder / "moved.sgy", TRACES[::-1], LINES[::-1], line_byte=9)
    turned = read(cpu, moved, (5, 6, 4), inline_byte=9, crossline_byte=13, fastest="zyx")
    assert np.array_equal(turned, VALUES.swapaxes(1, 2))


def test_ibm_floats_need_not_be_normalised(cpu):
    words = np.array([[0xC276A000, 0x435DC000, 0x4405DC00, 0x460005DC, 0x46000000, 0x3F100000]])
    found = read(cpu, segy(cpu.folder / "a.sgy", words, code=1), (6, 1, 1))
    assert found.ravel().tolist() == [-118.625, 1500, 1500, 1500, 0, 1 / 256]


@pytest.mark.parametrize(
    ("name", "shape", "keys"),
    [
        ("marmousi2_vp_20m.f32", (176, 1, 851), {"fastest": "zxy"}),
        ("avenir3d_bigendian.f32", (41, 21, 21), {"fastest": "zxy", "byte_order": "big"}),
        ("velocity_gradient_ibm.segy", (10, 1, 10), {}),
        ("f3_int16.sgy", (75, 23, 18), {}),
        ("f3_ibm_big.sgy", (75, 23, 18), {}),
        ("f3_ieee_little.sgy", (75, 23, 18), {}),
    ],
)
def test_the_seismic_samples(cpu, name, shape, keys):
    def find(table):
        nested = (find(v) for v in table.values() if isinstance(v, dict))
        return table.get(f"seismic/{name}") or next(filter(None, nested), None)

    facts = find(json.loads(shared("samples/expected.json").read_text()))
    file = shared(f"samples/seismic/{name}")
    values = read(cpu, file, shape, **keys)
    assert (values.min(), values.max()) == (facts["min"], facts["max"])
    assert values.sum() == pytest.approx(facts["sum"], rel=1e-13)
    assert np.count_nonzero(values == 0) == facts["zeros"]
    if "traces" in facts:
        geometry = (
            "{traces} traces of {samples} samples, on {distinct_inlines} inline(s) and "
            "{distinct_crosslines} crossline(s)"
        )
        assert geometry.format(**facts) in cpu.refusal(showing({"file": file}))


@pytest.mark.parametrize(("value", "words"), [(np.nan, "NaN"), (0, "0"), (-3, "-3")])
def test_a_bad_speed_is_refused_with_its_place(cpu, value, words):
    values = VALUES.copy()
    values[3, 1, 2] = value
    np.save(cpu.folder / "a.npy", values)
    message = cpu.refusal(as_speed(cpu.folder / "a.npy"))
    assert f"a.npy holds {words} in cell [2, 1, 3], at (20, 10, 30)" in message
    assert "byte_order" not in message


@pytest.mark.parametrize("values", [VALUES, VALUES / 7, np.full(VALUES.shape, 1500)])
def test_the_other_byte_order_is_suggested(cpu, values):
    values.astype(">f4").tofile(cpu.folder / "a.bin")
    assert 'byte_order = "big"' in cpu.refusal(as_speed(cpu.folder / "a.bin"))


def test_raw_values_that_begin_as_gzip_does(cpu):
    values = VALUES.astype("<u2")
    values.flat[0] = 0x8B1F
    file = cpu.folder / "a.raw"
    values.tofile(file)
    assert "pack it with gzip" in cpu.refusal(showing({"file": file, "dtype": "uint16"}))
    assert np.array_equal(read(cpu, packed(file), dtype="uint16"), values)


def test_wrong_shapes_are_refused(cpu):
    def refusal(name, **keys):
        return cpu.refusal(as_speed(cpu.folder / name, **keys))

    np.save(cpu.folder / "a.npy", VALUES.T)
    assert "needs (5, 4, 6), since arrays are indexed [z, y, x]; transpose" in refusal("a.npy")
    VALUES.tofile(cpu.folder / "a.bin")
    assert "set dtype" in refusal("a.bin")
    assert "grid.cells is [6, 4, 5]" in refusal("a.bin", dtype="float64", shape=[5, 4, 6])
    segy(cpu.folder / "a.sgy", TRACES, LINES[:, ::-1])
    assert "set that to [4, 6, 5]" in refusal("a.sgy")
    segy(cpu.folder / "a.sgy", TRACES, LINES[[0, *range(23)]])
    assert "inline_byte" in refusal("a.sgy")
    (cpu.folder / "cut.sgy").write_bytes((cpu.folder / "a.sgy").read_bytes()[:-9])
    assert "cut short" in refusal("cut.sgy")
