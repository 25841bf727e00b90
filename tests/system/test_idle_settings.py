"""A setting with no effect is reported, and ordinary use is not."""

import pytest
from post_harness import cooling

PARAMETERS = {"rate": "2*base", "base": 0.5, "spare": "3*idle", "idle": 1, "pause": 0.5}


def deck(**tables):
    usual = {"heat": {"diffusivity": "rate"}, "output": {"snapshot_interval": "pause"}}
    return cooling(parameters=PARAMETERS, **usual | tables)


@pytest.mark.parametrize(
    ("changes", "phrase"),
    [
        ({"parameters__bsae": 1}, "did you mean 'base'"),
        ({"parameters__spare": 1}, "parameters.spare"),
        ({"parameters__idle": 1}, "parameters.idle"),
        ({"parameters__base": 1, "parameters__rate": 1}, "parameters.base"),
        ({"parameters__rate": 1, "heat__diffusivity": 1}, "parameters.rate"),
        ({"parameters__pause": 1, "output__snapshot_every": 9}, "parameters.pause"),
    ],
)
def test_a_parameter_that_nothing_uses(cpu, changes, phrase):
    message = cpu.refusal(deck(), **changes)
    assert phrase in message
    assert "no effect" in message


@pytest.mark.parametrize(
    ("tables", "changes", "phrase"),
    [
        ({}, {"output__snapshot_interval": 50}, "never falls due"),
        ({"output": {"checkpoint_interval": 3600}}, {}, "output.checkpoint_interval"),
        ({"view": [{"name": "v", "interval": 2}]}, {}, "view.0.interval"),
        ({"view": [{"name": "v", "every": 0}]}, {}, "never written"),
        ({}, {"output__monitor_every": 0}, "probes are written with the monitor"),
        ({}, {"output__keep_checkpoints": 5}, "set output.checkpoint_every"),
        ({}, {"memory__prefetch": "whole"}, "memory.prefetch"),
        ({}, {"run__steps": 9000}, "run.end_time ends the run first, at step 500"),
    ],
)
def test_a_key_that_does_nothing(cpu, tables, changes, phrase):
    (warning,) = cpu.plan(deck(**tables), **changes)["warnings"]
    assert phrase in warning


@pytest.mark.parametrize(
    ("tables", "changes"),
    [
        ({}, {"parameters__base": 0.4}),
        ({}, {"parameters__new": 0.7, "heat__diffusivity": "new"}),
        ({}, {"parameters__new": 0.4, "parameters__base": "new"}),
        ({}, {"run__steps": 3}),
        ({}, {"output__snapshot_every": 10**6}),
        ({}, {"output__snapshot_interval": 1}),
        ({}, {"output__keep_checkpoints": 1, "run__wall_time": "01:00:00"}),
        ({"memory": {"mode": "unified", "prefetch": "whole"}}, {"memory__mode": "resident"}),
    ],
)
def test_ordinary_use_draws_no_warning(cpu, tables, changes):
    assert not cpu.plan(deck(**tables), **changes)["warnings"]
