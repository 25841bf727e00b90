"""The program's tables and spillway-post's follow one rule, so both read one set of files."""

import numpy as np
import pytest
from harness import ROOT
from test_receivers import PLACES, survey

from spillway_post import InputError
from spillway_post.reference import read_reference


def tables(kind):
    files = sorted((ROOT / "tests/data/tables").glob(f"{kind}-*"))
    return [pytest.param(file, id=file.stem) for file in files]


def receivers_of(result):
    """From the headers of traces of one sample."""
    data = (result.folder / "traces.sgy").read_bytes()[3600:]
    words, halves = (np.frombuffer(data, kind).reshape(3, -1) for kind in (">i4", ">i2"))
    return words[:, [20, 21, 10]] * [1, 1, -1] / np.abs(halves[:, [35, 35, 34]])


@pytest.mark.parametrize("file", tables("good") + tables("doubtful"))
def test_both_read_the_same_numbers(cpu, capsys, file):
    result, reference = cpu.run(survey(file), run__end_time=0), read_reference(file)
    assert np.array_equal(receivers_of(result), PLACES)
    assert np.array_equal(np.transpose([reference[axis] for axis in "xyz"]), PLACES)
    for said in result.err, capsys.readouterr().err:
        assert (":3: '55.250' is read as 55.25" in said) == file.name.startswith("doubtful")


@pytest.mark.parametrize("file", tables("bad"))
def test_both_refuse_the_same_line(cpu, file):
    assert f"{file.name}:3:" in cpu.refusal(survey(file))
    with pytest.raises(InputError, match=f"{file.name}:3:"):
        read_reference(file)
