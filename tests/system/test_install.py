"""The installed program, the Debian package, and completion in a shell."""

import shutil
import subprocess

import pytest
from harness import PROGRAM, ROOT, Result, environment

BUILD = PROGRAM.parent


def output_of(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def require_build_folder():
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip("the program is not in its build folder")


def assert_runs_an_example(cpu, program):
    cpu.call("example", "vortex", program=program)
    cpu.call("run", "vortex.toml", program=program, grid__cells=[16, 16, 16], run__steps=2)
    energy = Result(cpu.folder / "results/vortex").table("monitor")["kinetic_energy"]
    assert energy[0] == pytest.approx(0.125, rel=1e-6)


def test_cmake_installs_a_program_that_works_anywhere(cpu):
    require_build_folder()
    prefix = cpu.folder / "a prefix"
    output_of("cmake", "--install", BUILD, "--prefix", prefix)
    assert (prefix / "share/zsh/site-functions/_spillway").is_file()
    assert_runs_an_example(cpu, prefix / "bin/spillway")


@pytest.mark.skipif(not shutil.which("dpkg-shlibdeps"), reason="needs dpkg-dev")
def test_the_debian_package(cpu):
    require_build_folder()
    output_of("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", cpu.folder)
    (package,) = cpu.folder.glob("spillway_*.deb")
    version = output_of("dpkg-deb", "--field", package, "Version")
    assert cpu.call("--version").stdout == f"spillway {version}"
    needs = output_of("dpkg-deb", "--field", package, "Depends")
    assert all(library in needs for library in ("libhdf5-openmpi", "libopenmpi", "libtiff"))
    assert "cuda" not in needs

    output_of("dpkg-deb", "--extract", package, cpu.folder / "root")
    for file in (
        "bash-completion/completions/spillway",
        "zsh/vendor-completions/_spillway",
        "fish/vendor_completions.d/spillway.fish",
        "doc/spillway/copyright",
        "doc/spillway/docs/decks.md",
        "doc/spillway/jobs/one-gpu.sbatch",
    ):
        assert (cpu.folder / "root/usr/share" / file).is_file()
    assert_runs_an_example(cpu, cpu.folder / "root/usr/bin/spillway")


@pytest.mark.parametrize(
    ("typed", "offers"),
    [
        ([""], ["bench", "devices", "example", "plan", "run", "schema"]),
        (["--v"], ["--version"]),
        (["run", "my deck.toml", "--o"], ["--output", "--overwrite"]),
        (["run", "--resume", "--s"], ["--set"]),
        (["run", ""], []),
        (["run", "--output", "-"], []),
        (["example", "vo"], ["vortex"]),
        (["plan", "a.toml", "--gpu", "h1"], ["h100"]),
        (["bench", "flow", "tra"], ["transfers"]),
        (["$(touch made)", ""], []),
    ],
)
def test_completion_in_bash(cpu, typed, offers):
    press_tab = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _spillway "$1"; printf '%s\\n' "${COMPREPLY[@]}" """
    script = ROOT / "completions/spillway.bash"
    # Inside a job, where starting MPI would fail.
    env = environment(SLURM_STEP_NUM_TASKS="2")
    found = output_of("bash", "-c", press_tab, script, PROGRAM, *typed, cwd=cpu.folder, env=env)
    assert found.split() == offers
    assert not any(cpu.folder.iterdir())
