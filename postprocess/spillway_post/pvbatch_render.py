"""Renders the vortices or streamlines of a snapshot with ParaView. It needs no other file:

pvbatch pvbatch_render.py SNAPSHOT.hdf OUT.png --show vortices --surface surface.vtp
"""

import argparse
import math
from typing import Any

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

INK = [0.15, 0.15, 0.15]


def values_of(source: Any, name: str) -> Any:
    return vtk_to_numpy(servermanager.Fetch(source).GetPointData().GetArray(name))


def vortices(image: Any, level: float | None) -> Any:
    """The surface on which rotation exceeds strain by a given Q (Hunt, Wray and Moin 1988)."""
    gradient = simple.Gradient(Input=image, ScalarArray=["POINTS", "velocity"])
    gradient.ComputeGradient = 0
    gradient.ComputeQCriterion = 1
    gradient.QCriterionArrayName = "Q"
    if level is None:
        # This follows the strength of the vortices, not the amount of calm fluid around them.
        swirl = np.maximum(values_of(gradient, "Q").astype(float), 0)
        level = float(np.sqrt(np.mean(swirl**2)))
        print(f"The surface is at Q = {level:.3g}; --level sets another.")
    return simple.Contour(Input=gradient, ContourBy=["POINTS", "Q"], Isosurfaces=[level])


def streamlines(image: Any, count: int, diagonal: float) -> Any:
    """Both ways from random points, most of them where the flow is unusual: wakes and throats."""
    velocity = values_of(image, "velocity")
    weights = np.linalg.norm(velocity - np.median(velocity, axis=0), axis=1).astype(float) ** 2
    weights = (weights + 1e-30) * velocity.any(axis=1)
    if not weights.any():
        raise SystemExit("The fluid is at rest, so it has no streamlines; try another time.")
    chosen = np.random.default_rng(0).choice(len(weights), count, p=weights / weights.sum())
    grid = servermanager.Fetch(image)
    seeds = simple.PolyPointSource(Points=[x for at in chosen for x in grid.GetPoint(int(at))])
    lines = simple.StreamTracerWithCustomSource(Input=image, SeedSource=seeds)
    lines.Vectors = ["POINTS", "velocity"]
    lines.MaximumStreamlineLength = diagonal
    lines.InitialStepLength = lines.MaximumStepLength = 0.5
    lines.MaximumSteps = 1000
    return simple.Tube(Input=lines, Radius=diagonal / 700, NumberofSides=6)


def colour_by_speed(source: Any, view: Any) -> None:
    display = simple.Show(source, view)
    simple.ColorBy(display, ("POINTS", "velocity", "Magnitude"))
    display.Ambient, display.Diffuse, display.Specular = 0.15, 0.9, 0.25
    speeds = np.linalg.norm(values_of(source, "velocity"), axis=1)
    colours = simple.GetColorTransferFunction("velocity")
    colours.ApplyPreset("Viridis (matplotlib)", True)
    colours.RescaleTransferFunction(*map(float, np.percentile(speeds, [1, 99])))
    bar = simple.GetScalarBar(colours, view)
    bar.Title, bar.ComponentTitle = "speed", ""
    bar.TitleColor = bar.LabelColor = INK
    bar.AddRangeLabels = 0
    bar.WindowLocation, bar.Position = "Any Location", [1 - 120 / view.ViewSize[0], 0.06]
    bar.Visibility = 1


def aim(view: Any, azimuth: float, elevation: float, zoom: float) -> None:
    """z is up. At azimuth 0 the camera looks along y, so x runs to the right."""
    around, above = math.radians(azimuth), math.radians(min(max(elevation, -89), 89))
    view.CameraFocalPoint = [0, 0, 0]
    view.CameraPosition = [math.sin(around), -math.cos(around), math.tan(above)]
    view.CameraViewUp = [0, 0, 1]
    view.ResetCamera(True)  # Fits what is shown, rather than a sphere around it.
    view.GetActiveCamera().Zoom(0.92 * zoom)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("snapshot")
    parser.add_argument("output")
    parser.add_argument("--show", choices=["vortices", "streamlines"], default="vortices")
    parser.add_argument("--surface", help="a run's surface.vtp, to draw its bodies")
    parser.add_argument("--level", type=float, help="the Q of the vortices' surface")
    parser.add_argument("--lines", type=int, default=300)
    parser.add_argument("--azimuth", type=float, default=-30)
    parser.add_argument("--elevation", type=float, default=25)
    parser.add_argument("--zoom", type=float, default=1)
    parser.add_argument("--size", type=int, nargs=2, default=[1200, 800])
    return parser.parse_args()


def main() -> None:
    options = parse()
    image = simple.VTKHDFReader(FileName=[options.snapshot])
    image.UpdatePipeline()
    bounds = image.GetDataInformation().GetBounds()
    if options.show == "vortices":
        shape = vortices(image, options.level)
    else:
        shape = streamlines(image, options.lines, math.dist(bounds[::2], bounds[1::2]))
    shape.UpdatePipeline()
    if shape.GetDataInformation().GetNumberOfPoints() == 0:
        raise SystemExit(f"There are no {options.show} to show; try another time or --level.")

    view = simple.CreateRenderView(ViewSize=options.size, Background=[1, 1, 1])
    view.UseColorPaletteForBackground = 0
    view.OrientationAxesLabelColor = INK
    colour_by_speed(shape, view)
    if options.surface:
        bodies = simple.Show(simple.XMLPolyDataReader(FileName=[options.surface]), view)
        bodies.ColorArrayName = ["POINTS", ""]
        bodies.DiffuseColor = [0.75, 0.75, 0.75]
    else:
        box = simple.Show(simple.Outline(Input=image), view)
        box.AmbientColor = box.DiffuseColor = [0.6, 0.6, 0.6]
    simple.Render(view)
    aim(view, options.azimuth, options.elevation, options.zoom)
    simple.SaveScreenshot(options.output, view, ImageResolution=options.size)


if __name__ == "__main__":
    main()
