"""Triangle meshes of known shapes, as arrays of [triangle, corner, axis], and their STL files."""

import itertools

import numpy as np
from scipy.spatial import ConvexHull


def hull(points):
    """The facets face either way, as they come."""
    points = np.array(points, float)
    return points[ConvexHull(points).simplices]


def box(low, high):
    return hull(list(itertools.product(*zip(low, high, strict=True))))


def octahedron(radius):
    return hull(radius * np.vstack([np.eye(3), -np.eye(3)]))


def sphere(radius, points=3000):
    height = 1 - (2 * np.arange(points) + 1) / points
    angle = np.arange(points) * np.pi * (3 - 5**0.5)
    ring = np.sqrt(1 - height**2)
    return hull(radius * np.stack([ring * np.cos(angle), ring * np.sin(angle), height], axis=1))


def cylinder(radius, sides=256):
    """Along z, from -1 to 1."""
    angles = np.arange(sides) * 2 * np.pi / sides
    return hull([(radius * np.cos(a), radius * np.sin(a), z) for a in angles for z in (-1, 1)])


def ahmed(slant_degrees):
    """Without its stilts, in metres. The nose is at x = 0, and the floor at z = 0."""

    def section(x, inset=0, drop=0):
        heights = (0.05 + inset, 0.338 - inset - drop)
        return [(x, side * (0.1945 - inset), z) for side in (-1, 1) for z in heights]

    slant = np.radians(slant_degrees)
    turns = np.linspace(0, np.pi / 2, 49)
    nose = [section(0.1 * (1 - np.cos(t)), 0.1 * (1 - np.sin(t))) for t in turns]
    rear = [section(1.044 - 0.222 * np.cos(slant)), section(1.044, drop=0.222 * np.sin(slant))]
    return hull(np.vstack(nose + rear))


def sheet(a, b, c, d):
    return np.array([[a, b, c], [a, c, d]], float)


def areas(triangles):
    edges = triangles[:, 1:] - triangles[:, :1]
    return np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=1) / 2


def binary_stl(triangles, header=b"solid, says this binary file"):
    records = np.zeros(
        len(triangles), [("normal", "<3f4"), ("corners", "<f4", (3, 3)), ("_", "<u2")]
    )
    records["corners"] = triangles
    return header.ljust(80) + np.uint32(len(triangles)).tobytes() + records.tobytes()


def ascii_stl(**solids):
    lines = []
    for name, triangles in solids.items():
        lines.append(f"solid {name}")
        for triangle in triangles:
            vertices = [f"vertex {x:+.9e} {y:.9e} {z:.9e}" for x, y, z in triangle]
            lines += ["facet normal 0 0 0", "outer loop", *vertices, "endloop", "endfacet"]
        lines.append(f"endsolid {name}")
    return ("\n".join(lines) + "\n").encode()


def body(folder, mesh, name="body", **keys):
    path = folder / f"{name}.stl"
    path.write_bytes(mesh if isinstance(mesh, bytes) else binary_stl(mesh))
    return {"name": name, "file": path, **keys}
