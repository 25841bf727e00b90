"""`spillway schema` against decks that run, and against the manual."""

import json
import re
import subprocess
import tomllib

import cases
import ducts
import gas_cases
import heated
import pytest
import stencil_cases
from harness import PROGRAM, ROOT, SHARED, environment, toml_text
from test_deck_reference import LISTS, documented_keys

jsonschema = pytest.importorskip("jsonschema")


def faults(schema, deck):
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(deck)]


def sound_decks(folder):
    for path in [*ROOT.glob("inputs/*.toml"), *ROOT.glob("tests/data/*/deck.toml")]:
        yield path.read_text()
    yield from (path.read_text() for path in SHARED.glob("decks/**/*.toml"))
    for page in ROOT.glob("docs/*.md"):
        yield from re.findall(r"^```toml\n(\[.*?)^```", page.read_text(), re.M | re.S)
    yield from map(
        toml_text,
        [
            cases.stirred(walls="box"),
            cases.tunnel(folder),
            cases.rock(folder, cases.porous(), pore="dark", crop=[[0, 0, 0], [4, 4, 4]]),
            ducts.manifold(folder),
            gas_cases.storm("mixed"),
            heated.crowded(folder),
            stencil_cases.heat(),
            stencil_cases.wave(folder),
        ],
    )


# One test, since the program takes some seconds to make its schema.
def test_the_schema(tmp_path):
    env = environment(TMPDIR=str(tmp_path))
    schema = json.loads(subprocess.check_output([PROGRAM, "schema"], env=env))
    assert not any(tmp_path.iterdir())
    jsonschema.Draft7Validator.check_schema(schema)

    for text in sound_decks(tmp_path):
        assert faults(schema, tomllib.loads(text)) == [], text
    assert faults(schema, {"run": {"solver": "LBM"}, "view": [{"fields": ["mine"]}]}) == []
    for wrong in (
        "fluids.viscosity = 1",
        "fluid.viscocity = 1",
        "fluid.quiet = 'yes'",
        "memory.mode = 'stream'",
        "grid.cells = 8",
        "wave.speed.fiel = 'a'",
        "body = [{ nam = 'a' }]",
        "source = [{ wavelet = { intervall = 1 } }]",
        "field.u.rat = 'a'",
        "boundary.y_max.type = 'wal'",
    ):
        assert faults(schema, tomllib.loads(wrong)), wrong

    for table, keys in documented_keys().items():
        node = schema["properties"][table or "wave"]
        node = node["items"] if table in LISTS else node if table else node["properties"]["speed"]
        described = {key for key, value in node["properties"].items() if "description" in value}
        assert described == keys
    gamma = schema["properties"]["gas"]["properties"]["gamma"]
    assert gamma["description"] == "The ratio of specific heats. Default: 1.4."
