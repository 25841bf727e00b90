"""Every shipped deck keeps its bits: those of the state, and those of its tables.

test_examples.py shows that the results are right. This file notices any change to them at all.
"""

import hashlib

import pytest
from harness import ROOT

SMALLER = {
    "car": {"parameters__n": 6},
    "compressible_vortex": {"parameters__n": 32},
    "heat_sink": {"parameters__n": 1},
    "manifold": {"parameters__n": 10},
    "large": {"parameters__n": 32},
    "rayleigh_taylor": {"parameters__n": 16},
    "sedov": {"parameters__n": 32},
    "sphere": {"parameters__cells_per_diameter": 6},
    "vortex": {"grid__cells": [32] * 3},
}
PINNED = {
    "car": ("f4d6c4cf97872a2d", "517ad50056ee4d5b"),
    "cavity": ("1c65934499155d9b", "3d840be93d691e35"),
    "composite": ("a6b5ca40b02e35cd", "7bcf4dea5227cddb"),
    "compressible_vortex": ("6f440567f4b2aa6e", "1362fe91921157f7"),
    "formation_factor": ("d0be857c1acdfe36", "9351c561a29c3df9"),
    "heat": ("83ff6910d9301a30", "cd38349227e00780"),
    "heat_sink": ("2f4e0a47774f8def", "72b42767d355e80e"),
    "kelvin_helmholtz": ("0fde326f72e831c9", "96dc7bf0ba01d5c2"),
    "large": ("988bd671090c9d16", "8eaa2e443d564b88"),
    "manifold": ("d13ade927d2e8fbf", "1510f2cc5c84f233"),
    "pde_advection": ("8c3e34557d943723", "373d46d35093824d"),
    "pde_elastic": ("b9e90392ff957f2b", "be49d71dd491fa08"),
    "pde_front": ("3b3f2b57e6e9c547", "dea635d84f19aacc"),
    "pde_maxwell": ("2a5925468c1d2844", "da8e238f2865d33f"),
    "pde_pattern": ("40d047d138aea969", "e4e9b804d12171a0"),
    "rayleigh_taylor": ("e4e70ca0f9db6703", "0d43ff00a0cb1e84"),
    "rock": ("34a66894b436ddee", "0852180bcaeffb9f"),
    "sedov": ("debb7581d05e4967", "0158679eac811034"),
    "shock_tube": ("c594cd56482f3a98", "d877e87ec1ef3a8d"),
    "shot": ("5a950c392c3b8d81", "7a233c09af73538e"),
    "shot_survey": ("8c444cdc6963d611", "e3b0c44298fc1c14"),
    "sphere": ("a687b7d34ee04a43", "3e4a40f34463a82e"),
    "vortex": ("a39ba01edecc2db2", "ce8e284363f140d3"),
}


def bits(spillway, name, **changes):
    options = {"run__steps": 30, "output__monitor_every": 7, **SMALLER.get(name, {})}
    result = spillway.run(ROOT / f"inputs/{name}.toml", code=None, **options, **changes)
    records = sorted(result.folder.glob("*.csv"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in records))
    return result.summary["state_checksum"], digest.hexdigest()[:16]


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "inputs").glob("*.toml")))
def test_a_shipped_deck_keeps_its_bits(either, name):
    assert bits(either, name) == PINNED[name]


def test_the_sponge_keeps_the_bits_of_the_release(either):
    expected = "f3a3fb7b34580265", "51d0703b91640a6f"
    assert bits(either, "shot", wave__absorber="sponge") == expected
