"""Renders vortices, streamlines or the bodies' surface with ParaView. It needs no other file:

pvbatch pvbatch_render.py SNAPSHOT.hdf OUT.png --show vortices --surface surface.vtp
pvbatch pvbatch_render.py surface.vtp OUT.png --show surface --field y_plus
"""

import argparse
import math
from typing import Any

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

INK = [0.15, 0.15, 0.15]
GREY = [0.75, 0.75, 0.75]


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


def colour(source: Any, view: Any, array: tuple[str, str], values: Any, title: str) -> None:
    """A vector shows its magnitude."""
    display = simple.Show(source, view)
    simple.ColorBy(display, (*array, "Magnitude") if values.ndim > 1 else array)
    display.Ambient, display.Diffuse, display.Specular = 0.15, 0.9, 0.25
    sizes = np.linalg.norm(values, axis=1) if values.ndim > 1 else values
    colours = simple.GetColorTransferFunction(array[1])
    colours.ApplyPreset("Viridis (matplotlib)", True)
    colours.NanColor = GREY
    colours.RescaleTransferFunction(*map(float, np.nanpercentile(sizes, [1, 99])))
    bar = simple.GetScalarBar(colours, view)
    bar.Title, bar.ComponentTitle = title, ""
    bar.TitleColor = bar.LabelColor = INK
    bar.AddRangeLabels = 0
    bar.ScalarBarLength = 0.6  # The title is centred on the bar, and may be long.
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
    parser.add_argument("source", help="a snapshot, or surface.vtp to show the surface")
    parser.add_argument("output")
    parser.add_argument(
        "--show", choices=["vortices", "streamlines", "surface"], default="vortices"
    )
    parser.add_argument("--field", help="the array that colours the surface")
    parser.add_argument("--surface", help="a run's surface.vtp, to draw its bodies")
    parser.add_argument("--level", type=float, help="the Q of the vortices' surface")
    parser.add_argument("--lines", type=int, default=300)
    parser.add_argument("--azimuth", type=float, default=-30)
    parser.add_argument("--elevation", type=float, default=25)
    parser.add_argument("--zoom", type=float, default=1)
    parser.add_argument("--size", type=int, nargs=2, default=[1200, 800])
    return parser.parse_args()


def show_surface(options: argparse.Namespace, view: Any) -> None:
    bodies = simple.XMLPolyDataReader(FileName=[options.source])
    bodies.UpdatePipeline()
    names = bodies.CellData.keys()
    mean = "mean_pressure_coefficient"
    name = options.field or (mean if mean in names else "pressure_coefficient")
    if name not in names:
        raise SystemExit(f"The surface has no '{name}'; it has {', '.join(names)}.")
    values = vtk_to_numpy(servermanager.Fetch(bodies).GetCellData().GetArray(name))
    colour(bodies, view, ("CELLS", name), values, name)


def show_flow(options: argparse.Namespace, view: Any) -> None:
    image = simple.VTKHDFReader(FileName=[options.source])
    image.UpdatePipeline()
    bounds = image.GetDataInformation().GetBounds()
    if options.show == "vortices":
        shape = vortices(image, options.level)
    else:
        shape = streamlines(image, options.lines, math.dist(bounds[::2], bounds[1::2]))
    shape.UpdatePipeline()
    if shape.GetDataInformation().GetNumberOfPoints() == 0:
        raise SystemExit(f"There are no {options.show} to show; try another time or --level.")

    colour(shape, view, ("POINTS", "velocity"), values_of(shape, "velocity"), "speed")
    if options.surface:
        bodies = simple.Show(simple.XMLPolyDataReader(FileName=[options.surface]), view)
        bodies.ColorArrayName = ["POINTS", ""]
        bodies.DiffuseColor = GREY
    else:
        box = simple.Show(simple.Outline(Input=image), view)
        box.AmbientColor = box.DiffuseColor = [0.6, 0.6, 0.6]


def main() -> None:
    options = parse()
    view = simple.CreateRenderView(ViewSize=options.size, Background=[1, 1, 1])
    view.UseColorPaletteForBackground = 0
    view.OrientationAxesLabelColor = INK
    (show_surface if options.show == "surface" else show_flow)(options, view)
    simple.Render(view)
    aim(view, options.azimuth, options.elevation, options.zoom)
    simple.SaveScreenshot(options.output, view, ImageResolution=options.size)


if __name__ == "__main__":
    main()
