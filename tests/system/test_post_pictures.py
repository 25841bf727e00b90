"""Reports, slices, movies and renderings show what the run holds."""

import fcntl
import re
import shutil
import signal
import subprocess

import matplotlib
import meshes
import numpy as np
import pytest
from harness import ROOT, contents, wait_for
from heated import crowded
from PIL import Image, ImageSequence
from post_harness import Html, cooling, pixels, post, ramp, refusal, report, shot

from spillway_post import Run, charts, movie
from spillway_post.images import draw_planes
from spillway_post.plane import Cut

AWKWARD = '_<script>alert("&")</script> $\\nonsense{$'


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {missing}")


def tunnel(folder, name="ball"):
    body = meshes.body(folder, meshes.sphere(0.3, 200), translate=[1, 0.5, 0.5], reference_area=1)
    return {
        "run": {"solver": "lbm", "steps": 60},
        "grid": {"cells": [24, 12, 12], "spacing": 1 / 12},
        "fluid": {"viscosity": 0.02},
        "initial": {"velocity": [1, 0, 0]},
        "body": [body | {"name": name}],
        "output": {"monitor_every": 5, "snapshot_every": 60},
    }


def where(picture, colour):
    """The rows and columns that have a colour."""
    return np.nonzero(np.abs(picture - 255 * np.array(colour[:3])).max(axis=2) < 3)


def test_report_of_a_body_keeps_names_as_text(cpu):
    result = cpu.run(tunnel(cpu.folder, AWKWARD), output="a <b> $c$", output__average_from=0)
    page = report(result.folder)
    assert not page.tags & {"script", "b", "link", "a"}
    assert page.after("Checksum") == result.summary["state_checksum"]
    assert page.after("Cells") == "24 x 12 x 12"
    mean, error = page.after(f"bodies.{AWKWARD}.mean_coefficient_x").split(" ± ")
    body = result.results["bodies"][AWKWARD]
    assert float(mean) == pytest.approx(body["mean_coefficient_x"], rel=1e-4)
    assert float(error) == pytest.approx(body["mean_coefficient_x_standard_error"], rel=0.1)
    assert any(f"{AWKWARD}.coefficient" in description for description in page.pictures)
    assert len(where(page.pictures["velocity on the mid-planes"], [0.72] * 3)[0]) > 3000


def rock(folder, **keys):
    pores = np.ones((6, 6, 6), np.uint8)
    pores[2:4, 1:4, 1:5] = 0
    np.save(folder / "rock.npy", pores)
    keys |= {"image": "rock.npy", "pore": 1, "voxel_size": 1e-6}
    return {"run": {"solver": "lbm"}, "permeability": keys}


def test_report_of_a_rock_along_all_axes(cpu, capsys):
    result = cpu.run(rock(cpu.folder, axis="all", periodic=True))
    texts = report(result.folder).texts
    shown = texts[texts.index("permeability_md") + 1 :][:3]
    exact = [result.results[axis]["permeability_md"] for axis in "xyz"]
    assert list(map(float, shown)) == pytest.approx(exact, rel=1e-4)
    assert {"permeability_tensor_m2", *(f"Convergence, flow along {a}" for a in "xyz")} < set(texts)
    assert str(result.folder / "axis_y") in refusal(capsys, "slice", result.folder)


def test_report_of_a_rock(cpu):
    result = cpu.run(rock(cpu.folder))
    page = report(result.folder)
    exact = result.results["permeability_md"]
    assert float(page.after("permeability_md")) == pytest.approx(exact, rel=1e-4)
    history = charts.convergence(Run(result.folder).tables["monitor"])[0].curves[0]
    assert history.y[-1] == pytest.approx(exact)
    assert "Convergence" in page.texts


def test_a_shot_has_its_gather_and_depth_runs_down(cpu):
    folder = cpu.run(shot(cpu.folder)).folder
    post("gather", folder, "-o", cpu.folder / "gather.png")
    picture = report(folder).pictures["The receivers' traces"]
    np.testing.assert_array_equal(picture, pixels(cpu.folder / "gather.png"))
    assert draw_planes([Cut().of(Run(folder).series().pick())]).axes[0].yaxis_inverted()


def test_report_says_why_a_run_ended(cpu):
    deck = ramp(initial={"velocity": ["x", "2*y", "3*z"]}, fluid={"viscosity": 1e-6})
    result = cpu.run(deck, run__steps=5000, run__time_step=0.025, code=3)
    assert f"Diverged: {result.summary['message']}" in report(result.folder).texts


@needs("chromium")
def test_chromium_shows_the_report_from_its_one_file(cpu):
    folder = cpu.run(tunnel(cpu.folder, AWKWARD)).folder
    page, screenshot = cpu.folder / "alone/report.html", cpu.folder / "screenshot.png"
    post("report", folder, "-o", page)
    flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    flags += [f"--user-data-dir={cpu.folder / 'profile'}", "--window-size=1200,2400"]
    command = ["chromium", *flags, f"--screenshot={screenshot}", "--dump-dom", page.as_uri()]
    shown = Html(subprocess.check_output(command, text=True, timeout=120))
    assert "script" not in shown.tags
    assert f"bodies.{AWKWARD}.triangles" in shown.texts
    assert len(where(pixels(screenshot), [0.72] * 3)[0]) > 3000  # The ball, in the slices.


def test_a_slice_has_x_to_the_right_and_y_up(cpu):
    deck = cooling(initial={"temperature": "x > 5 && y > 0.6 ? 1 : 0.5"})
    picture = cpu.folder / "in a folder/slice.PNG"
    post("slice", cpu.run(deck, run__steps=0).folder, "--range", "-1e0", 2, "-o", picture)
    colours = matplotlib.colormaps["viridis"]
    hot, cold = (where(pixels(picture), colours(share)) for share in (2 / 3, 1 / 2))
    assert np.median(hot[0]) < np.median(cold[0])
    assert np.median(hot[1]) > np.median(cold[1])
    assert len(hot[0]) / len(cold[0]) == pytest.approx(7 / 121, rel=0.15)


def test_a_row_of_cells_is_a_curve(cpu):
    folder = cpu.run(cooling(), grid__cells=[32, 1, 1], probe__0__position=[1, 0.1, 0.1]).folder
    x, temperature = (
        draw_planes([Cut().of(Run(folder).series().pick())]).axes[0].lines[0].get_data()
    )
    assert temperature == pytest.approx(np.sin(x) / np.e, abs=2e-3)
    post("movie", folder, "-o", cpu.folder / "line.gif")
    with Image.open(cpu.folder / "line.gif") as gif:
        assert gif.n_frames == 4


@pytest.mark.parametrize("suffix", [".gif", pytest.param(".mp4", marks=needs("ffmpeg"))])
def test_a_movie_fades_on_one_colour_scale(cpu, suffix):
    path = cpu.folder / f"-a movie{suffix}"
    post("movie", cpu.run(cooling()).folder, "-o", path)
    if suffix == ".mp4":
        subprocess.run(["ffmpeg", "-v", "error", "-i", path, cpu.folder / "%d.png"], check=True)
        frames = [pixels(file) for file in sorted(cpu.folder.glob("*.png"))]
    else:
        with Image.open(path) as gif:
            frames = [np.asarray(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif)]
    brightness = [frame.mean() for frame in frames]
    assert len(frames) == 4
    assert (np.diff(brightness) > 1).all()


def test_everything_works_while_the_run_goes_on(cpu):
    output = {"monitor_every": 200, "snapshot_every": 20_000}
    deck = cooling(output=output) | {"run": {"solver": "heat", "steps": 10**9, "time_step": 1e-6}}
    process = cpu.start(deck, output="live")
    folder = cpu.folder / "live"
    wait_for(lambda: len(list(folder.glob("snapshots/*.hdf"))) >= 2)
    post("slice", folder, "-o", cpu.folder / "slice.png")
    post("extract", folder, "-o", cpu.folder / "part.hdf")
    page = report(folder)
    assert any(text.startswith("No summary yet") for text in page.texts)
    assert page.after("Cells") == "32 x 4 x 1"
    assert "temperature on the mid-planes" in page.pictures

    # Held still, with the worst that a reader can meet: half a row, half a file, and a lock.
    process.send_signal(signal.SIGSTOP)
    files = Run(folder).snapshots.files
    (folder / "snapshots/999999999.hdf.tmp").write_bytes(files[0].read_bytes()[:900])
    with open(folder / "monitor.csv", "a") as monitor, open(files[-1]) as last:
        monitor.write("999999999,1e")
        monitor.flush()
        fcntl.flock(last, fcntl.LOCK_EX)
        assert int(report(folder).after("Steps").replace(",", "")) < 999999999
        post("movie", folder, "--every", len(files) - 1, "-o", cpu.folder / "movie.gif")
        post("compare", folder, folder, "--tolerance", 0)
        assert Run(folder).to_xarray().sizes["time"] == len(files)
    assert process.poll() is None


def test_mistakes_name_the_fix_and_touch_nothing(cpu, capsys, monkeypatch):
    folder = cpu.run(cooling(view=[{"name": "edge"}])).folder
    (folder / "report.html").write_text("notes of the user's own")
    (cpu.folder / "old.png").write_text("")
    monkeypatch.chdir(cpu.folder)
    monkeypatch.setattr(movie, "MOST_GIF_FRAMES", 3)
    before = contents(cpu.folder), sorted(cpu.folder.rglob("*"))
    for words, message in [
        (["report", "nowhere"], "nowhere: does not exist"),
        (["report", "."], "holds no results"),
        (["report", folder], "report.html: exists; add --overwrite"),
        (["slice", folder, "-o", "old.png"], "old.png: exists"),
        (["slice", folder, "--overwrite", "-o", folder / "monitor.csv"], "ends in .png or"),
        (["slice", folder, "--field", "../speed"], "choose from temperature"),
        (["slice", folder, "--view", "../snapshots"], "choose a view from edge"),
        (["slice", folder, "--plane", "y=7"], "y=7 is outside the grid; choose from 0 to 0.785"),
        (["slice", folder, "--colormap", "rainbows"], "choose from"),
        (["movie", folder], "has 4 frames, and a GIF may have 3; add --every"),
        (["gather", folder], "has no traces.sgy"),
    ]:
        assert message in refusal(capsys, *words)
    assert (contents(cpu.folder), sorted(cpu.folder.rglob("*"))) == before

    (folder / "snapshots/000000500.hdf").write_bytes(b"cut short")
    assert "000000500.hdf: cannot be read" in refusal(capsys, "slice", folder)


@needs("pvbatch", "xvfb-run")
@pytest.mark.parametrize("show", ["vortices", "streamlines", "surface"])
def test_paraview_renders(cpu, monkeypatch, capfd, show):
    monkeypatch.delenv("DISPLAY", raising=False)
    if show == "vortices":
        result = cpu.run(ROOT / "inputs/vortex.toml", grid__cells=[32] * 3, run__steps=0)
    else:
        result = cpu.run(tunnel(cpu.folder))
    path = cpu.folder / "a picture.png"
    post("render", result.folder, "--show", show, "--size", 400, 300, "-o", path)
    picture = pixels(path)
    assert picture.shape == (300, 400, 3)
    assert (np.ptp(picture[:, 80:320], axis=2) > 30).mean() > 0.1
    if show == "vortices":
        # For this flow, Q = cos(z)^2 (sin(x)^2 sin(y)^2 - cos(x)^2 cos(y)^2).
        x, y, z = np.meshgrid(*[np.linspace(0, 2 * np.pi, 64, endpoint=False)] * 3)
        q = np.cos(z) ** 2 * ((np.sin(x) * np.sin(y)) ** 2 - (np.cos(x) * np.cos(y)) ** 2)
        level = float(re.search(r"Q = ([\d.]+)", capfd.readouterr().out)[1])
        assert level == pytest.approx(np.sqrt(np.mean(np.maximum(q, 0) ** 2)), rel=0.03)


def test_the_report_draws_sections_and_heat_flows(cpu):
    result = cpu.run(crowded(cpu.folder), output__snapshot_every=99)
    post("report", result.folder)
    page = (result.folder / "report.html").read_text()
    for words in ("flow_rate, pressure, temperature", "heat per time into the domain"):
        assert words in page
