"""Run by pvpython: writes what ParaView makes of each file, at its first time, as JSON."""

import json
import sys

from paraview import servermanager, simple

seen = []
for name in sys.argv[2:]:
    is_xdmf = name.endswith(".xmf")
    reader = simple.XDMFReader(FileNames=[name]) if is_xdmf else simple.OpenDataFile(name)
    reader.UpdatePipeline()
    image = servermanager.Fetch(reader)
    indices = range(image.GetNumberOfPoints())
    times = reader.TimestepValues
    seen.append(
        {
            "times": [times] if isinstance(times, float) else list(times),
            "dimensions": image.GetDimensions(),
            "points": [image.GetPoint(i) for i in indices],
            "velocity": [image.GetPointData().GetArray("velocity").GetTuple(i) for i in indices],
        }
    )
with open(sys.argv[1], "w") as file:
    json.dump(seen, file)
