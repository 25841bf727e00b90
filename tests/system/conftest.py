from contextlib import closing

import pytest
from harness import Spillway, has_gpu


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("no GPU")


@pytest.fixture
def cpu(tmp_path):
    with closing(Spillway(tmp_path)) as spillway:
        yield spillway


@pytest.fixture(params=[pytest.param("cuda", marks=pytest.mark.gpu)])
def gpu(tmp_path, request):
    (tmp_path / "gpu").mkdir()
    with closing(Spillway(tmp_path / "gpu", request.param)) as spillway:
        yield spillway


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def either(tmp_path, request):
    with closing(Spillway(tmp_path, request.param)) as spillway:
        yield spillway
