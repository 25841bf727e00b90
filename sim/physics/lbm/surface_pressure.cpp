#include "sim/physics/lbm/surface_pressure.hpp"

#include "io/output/output_folder.hpp"
#include "io/output/surface_file.hpp"
#include "sim/geometry/burial.hpp"

namespace spillway::lbm {
namespace {

// Sums of whole numbers do not depend on how the planes are shared out.
constexpr double counts_per_coefficient = 0x1p24, large_coefficient = 0x1p12;

// The low corner of the eight cells around a triangle's centre.
struct Centre {
  Cell cell;
  Index triangle;
};

std::vector<Centre> triangle_centres(const std::vector<Body>& bodies, const Grid& grid) {
  std::vector<Centre> centres;
  for (Index triangle = 0; const Body& body : bodies) {
    const std::vector<bool> buried = buried_facets(body.surface);
    for (std::size_t facet = 0; const auto& [corners, solid] : body.mesh.facets) {
      Centre centre{{}, triangle++};
      if (buried[facet++]) continue;
      for (int a = 0; a < 3; ++a) {
        const double at = (corners[0][a] + corners[1][a] + corners[2][a]) / 3;
        centre.cell[a] = static_cast<int>(std::floor((at - grid.centre(a, 0)) / grid.spacing[a]));
      }
      centres.push_back(centre);
    }
  }
  std::ranges::sort(centres, {}, [](const Centre& c) { return c.cell[2]; });
  return centres;
}

SurfaceFile bare_surface(const std::vector<Body>& bodies) {
  SurfaceFile surface{.values = {{"body", {}}, {"part", {}}}};
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    for (const Facet& facet : bodies[i].mesh.facets) {
      for (const Point& corner : facet.corners)
        surface.corners.insert(surface.corners.end(), corner.begin(), corner.end());
      surface.values[0].second.push_back(static_cast<float>(i));
      surface.values[1].second.push_back(static_cast<float>(facet.solid));
    }
  }
  return surface;
}

// A name for the file, and that pressure in a cell, over the dynamic pressure.
struct SurfaceValue {
  std::string name;
  std::function<double(const FieldViews& views, int z, Index cell)> read;
};

void write_surface(const std::filesystem::path& file, const Obstacles& obstacles, const Grid& grid,
                   const std::vector<SurfaceValue>& values, const MpiCommunicator& comm,
                   const StateReader& read_state) {
  std::vector<Index> first_triangle{0};
  for (const Body& body : obstacles.bodies())
    first_triangle.push_back(first_triangle.back() + std::ssize(body.mesh.facets));
  const std::vector<Centre> centres = triangle_centres(obstacles.bodies(), grid);
  const Index columns = 2 * std::ssize(values) + 1;  // The last is the count.
  std::vector<Index> sums(first_triangle.back() * columns);

  read_state([&](const FieldViews& views, PlaneRange planes) {
    const auto add = [&](Index triangle, int x, int y, int z) {
      if (x < 0 || y < 0 || x >= grid.cells.x || y >= grid.cells.y || !obstacles.wet().get(x, y, z))
        return;
      Index* sum = &sums[triangle * columns];
      for (const SurfaceValue& value : values) {
        const double coefficient = value.read(views, z, Index{y} * grid.cells.x + x);
        // Large multiples are summed apart, so that a deep or slow fluid overflows nothing.
        const double whole = std::trunc(coefficient / large_coefficient);
        *sum++ += std::llround(whole);
        *sum++ += std::llround((coefficient - whole * large_coefficient) * counts_per_coefficient);
      }
      ++*sum;
    };
    for (int z = planes.begin; z < planes.end; ++z) {
      for (const Cut& cut : obstacles.cuts(z))
        add(first_triangle[cut.body] + cut.facet, cut.x, cut.y, z);
      auto centre =
          std::ranges::lower_bound(centres, z - 1, {}, [](const Centre& c) { return c.cell[2]; });
      for (; centre != centres.end() && centre->cell[2] <= z; ++centre) {
        for (int k = 0; k < 4; ++k)
          add(centre->triangle, centre->cell[0] + k % 2, centre->cell[1] + k / 2, z);
      }
    }
  });
  comm.add_up(sums);

  comm.on_root([&] {
    SurfaceFile surface = bare_surface(obstacles.bodies());
    for (std::size_t k = 0; k < values.size(); ++k) {
      std::vector<float>& column =
          surface.values.emplace_back(values[k].name, std::vector<float>{}).second;
      for (auto row = sums.begin(); row != sums.end(); row += columns) {
        const auto count = static_cast<double>(row[columns - 1]);
        const double sum = static_cast<double>(row[2 * Index(k)]) * large_coefficient +
                           static_cast<double>(row[2 * Index(k) + 1]) / counts_per_coefficient;
        column.push_back(count > 0 ? static_cast<float>(sum / count) : NAN);
      }
    }
    surface.write(file);
  });
}

}  // namespace

void SurfacePressure::write_last_state(const std::filesystem::path& folder,
                                       const MpiCommunicator& comm, const StateReader& read) const {
  const Grid& grid = box_.grid;
  const Index area = grid.cells.area();
  const double dynamic = flow_.units().density * std::pow(box_.scales.reference_speed, 2) / 2;
  const auto coefficient = [&](double density, int z, Index cell) {
    const auto [y, x] = std::div(static_cast<int>(cell), grid.cells.x);
    return flow_.units().pressure() / dynamic * density +
           box_.ambient.head(grid.centre(x, y, z)) / dynamic;
  };
  const auto latest = [&](const FieldViews& views, int z, Index cell) {
    return flow_.with_plane(views, z, area, [&](const auto& plane) {
      return coefficient(plane.at(cell).rho, z, cell);
    });
  };
  const auto mean = [&](const FieldViews& views, int z, Index cell) {
    return coefficient(views[flow_.fields().averages].plane<float>(z)[3 * area + cell], z, cell);
  };
  std::vector<SurfaceValue> values{{"pressure_coefficient", latest}};
  if (has_means_) values.push_back({"mean_pressure_coefficient", mean});
  write_surface(OutputNames{folder}.surface(), box_.obstacles, grid, values, comm, read);
}

}  // namespace spillway::lbm
