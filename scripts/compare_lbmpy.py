"""Times the flow solver beside lbmpy, in a periodic cube.

    python3 -m venv /tmp/lbmpy && /tmp/lbmpy/bin/pip install lbmpy==2.0 py-cpuinfo  # and CuPy
    OMP_NUM_THREADS=1 /tmp/lbmpy/bin/python scripts/compare_lbmpy.py build/spillway cpu 256

Both use D3Q19 in FP32. lbmpy gets its cheapest collision, the best of several settings, and no
charge for its periodic copies or a monitor. Ours pays for both.
"""

import importlib
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

import lbmpy
import numpy as np
import pystencils as ps

VISCOSITY, SPEED = 0.02, 0.05  # In lattice units.
STENCIL = lbmpy.LBStencil(lbmpy.Stencil.D3Q19)


def run_spillway(program: str, backend: str, cells: int) -> dict[str, float]:
    """The flow benchmark, whose own size is 512, as a run takes it and in single steps."""
    options = ["--json", "--scale", str(cells / 512), "--set", f"run.backend={backend}"]
    done = subprocess.run([program, "bench", "flow", *options], check=True, capture_output=True)
    rows = json.loads(done.stdout)["rows"]
    return {row["case"]: row["value"] for row in rows if not row["case"].startswith(" ")}


def settings(backend: str) -> Iterator[tuple[str, Any]]:
    if backend == "cuda":
        for block in [(128, 1, 1), (256, 1, 1)]:
            config = ps.CreateKernelConfig(target=ps.Target.CUDA, default_dtype="float32")
            config.gpu.default_block_size = block
            yield f"blocks of {block}", config
        return
    for past_cache in (False, True):
        config = ps.CreateKernelConfig(target=ps.Target.CurrentCPU, default_dtype="float32")
        config.cpu.openmp.enable = True
        config.cpu.vectorize.enable = True
        config.cpu.vectorize.assume_inner_stride_one = True
        config.cpu.vectorize.use_nontemporal_stores = past_cache
        config.cpu.vectorize.assume_aligned = past_cache
        yield f"{config.get_target().name}, {'streaming' if past_cache else 'plain'} stores", config


def populations(library: Any, cells: int) -> Any:
    """Indexed [x, y, z, direction], with a ghost layer, and each row's first cell aligned."""
    align = 32
    pitch = (cells + 2 * align) // align * align
    count = len(STENCIL) * (cells + 2) ** 2 * pitch
    room = library.zeros(count + align, np.float32)
    address = room.ctypes.data if library is np else room.data.ptr
    rows = room[-address // 4 % align :][:count].reshape(len(STENCIL), cells + 2, cells + 2, pitch)
    return rows[..., align - 1 : align + cells + 1].transpose(3, 2, 1, 0)


def run_lbmpy(config: Any, arrays: list[Any], library: Any, steps: int) -> float:
    cells = int(arrays[0].shape[0]) - 2
    source, result = (
        ps.Field.create_from_numpy_array(name, arrays[0], index_dimensions=1)
        for name in ("source", "result")
    )
    physics = lbmpy.LBMConfig(
        stencil=STENCIL, method=lbmpy.Method.SRT, relaxation_rate=1 / (3 * VISCOSITY + 0.5)
    )
    fields = lbmpy.LBMOptimisation(symbolic_field=source, symbolic_temporary_field=result)
    kernel = lbmpy.create_lb_function(lbm_config=physics, lbm_optimisation=fields, config=config)

    # Populations are departures from rest.
    speed = SPEED * np.sin(2 * np.pi * (np.arange(cells + 2) - 0.5) / cells)
    for i, weight in enumerate(kernel.method.weights):
        for array in arrays:
            array[..., i] = library.asarray(3 * float(weight) * STENCIL[i][1] * speed, np.float32)

    def advance(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            kernel(source=arrays[0], result=arrays[1])
            arrays.reverse()
        if not np.isfinite(float(arrays[0][1, 1, 1, 1])):  # This also waits for the GPU.
            sys.exit("lbmpy diverged")
        return time.perf_counter() - start

    advance(2)
    return steps * cells**3 / advance(steps) * 1e-6


def main() -> None:
    if len(sys.argv) != 4 or sys.argv[2] not in ("cpu", "cuda"):
        sys.exit(__doc__)
    program, backend, cells = sys.argv[1], sys.argv[2], int(sys.argv[3])
    steps = 200 if backend == "cuda" else 12
    for name, speed in run_spillway(program, backend, cells).items():
        print(f"{'spillway, ' + name:<48}{speed:8.0f} MLUPS")
    library = importlib.import_module("cupy") if backend == "cuda" else np
    arrays = [populations(library, cells) for _ in range(2)]
    for name, config in settings(backend):
        label = f"lbmpy {lbmpy.__version__}, {name}"
        print(f"{label:<48}{run_lbmpy(config, arrays, library, steps):8.0f} MLUPS")


if __name__ == "__main__":
    main()
