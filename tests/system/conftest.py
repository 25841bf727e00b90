import pytest
from harness import Spillway, has_gpu


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("no GPU")


@pytest.fixture
def cpu(tmp_path):
    return Spillway(tmp_path)


@pytest.fixture(params=[pytest.param("cuda", marks=pytest.mark.gpu)])
def gpu(tmp_path, request):
    (tmp_path / "gpu").mkdir()
    return Spillway(tmp_path / "gpu", request.param)


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def either(tmp_path, request):
    return Spillway(tmp_path, request.param)
