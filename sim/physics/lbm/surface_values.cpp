#include "sim/physics/lbm/surface_values.hpp"

#include <nlohmann/json.hpp>
#include <numbers>

#include "io/output/output_folder.hpp"
#include "io/output/surface_file.hpp"
#include "sim/geometry/burial.hpp"
#include "sim/geometry/vectors.hpp"

namespace spillway::lbm {
namespace {

Point centre_of(std::span<const Point> corners) {
  Point sum{};
  for (const Point& corner : corners)
    sum = vectors::plus(sum, 1.0 / static_cast<double>(corners.size()), corner);
  return sum;
}

// Returns its area.
double add_triangle(std::array<Point, 3> corners, std::span<const double> values, SurfaceFile& file,
                    Axes axes) {
  using namespace vectors;
  swap_axes(corners, axes);
  for (const Point& corner : corners)
    file.corners.insert(file.corners.end(), corner.begin(), corner.end());
  auto value = values.begin();
  for (SurfaceFile::Array& array : file.arrays) {
    array.values.insert(array.values.end(), value, value + array.components);
    value += array.components;
  }
  return length(cross(minus(corners[1], corners[0]), minus(corners[2], corners[0]))) / 2;
}

}  // namespace

void SurfaceValues::add_to_plan(Model& model) const {
  // A piece has two triangles on average, and the file is held four times while it is written.
  const Index states = has_means_ ? 2 : 1, written = 2 * (60 + 24 * states);
  model.overhead.file_bytes += cutter_.likely_pieces() * written;
  model.overhead.host_bytes += cutter_.likely_pieces() * (4 * written + 120 + 80 * states);
  if (cutter_.stride() > 1) {
    model.add_facts({{"surface", fmt::format("surface.vtp has one value for every {} cells along a "
                                             "large facet, to limit its size",
                                             cutter_.stride())}});
  }
}

double SurfaceValues::dynamic_pressure() const {
  return flow_->units().density * std::pow(geometry_->box().scales.reference_speed, 2) / 2;
}

std::vector<SurfacePiece> SurfaceValues::list_pieces() const {
  const Grid& grid = geometry_->box().grid;
  std::vector<SurfacePiece> pieces;
  for (int number = 0; const Body& body : geometry_->box().obstacles.bodies()) {
    const std::vector<bool> buried = buried_facets(body.surface);
    for (int facet = 0; facet < std::ssize(body.mesh.facets); ++facet) {
      cutter_.cut(body.mesh.facets[facet], [&](std::span<const Point> corners) {
        SurfacePiece piece{centre_of(corners), number, facet, buried[facet]};
        for (int a = 0; a < 3; ++a) {
          piece.centre[a] = (piece.centre[a] - grid.centre(a, 0)) / grid.spacing[a];
          // The fluid ends at the faces of the box.
          if (std::abs(piece.centre[a] - (grid.cells[a] - 1) / 2.0) > grid.cells[a] / 2.0 + 1e-4)
            piece.is_buried = true;
        }
        pieces.push_back(piece);
      });
    }
    ++number;
  }
  return pieces;
}

std::vector<SurfaceSamples::State> SurfaceValues::states() const {
  const Index area = flow_->lattice().cells.area();
  const auto latest = [=, this](const FieldViews& views, int z, Index cell) {
    return flow_->with_plane(views, z, area, [&](const auto& plane) {
      const auto flow = plane.at(cell);
      return CellFlow<double>{
          false, flow.rho, {flow.velocity[0], flow.velocity[1], flow.velocity[2]}};
    });
  };
  const auto mean = [=, this](const FieldViews& views, int z, Index cell) {
    const float* means = views[flow_->fields().averages].plane<float>(z) + cell;
    return CellFlow<double>{false, means[3 * area], {means[0], means[area], means[2 * area]}};
  };
  std::vector<SurfaceSamples::State> all{latest};
  if (has_means_) all.emplace_back(mean);
  return all;
}

// In lattice units. It is the stress that the solver applies: the rate of shear at the wall, times
// the viscosity of the cell beside it.
Point SurfaceValues::wall_stress(const SurfacePiece& piece, const NearWallFlow& flow) const {
  using namespace vectors;
  const Lattice& lattice = flow_->lattice();
  const Point normal = geometry_->box().obstacles.bodies()[piece.body].normal(piece.facet);
  const Point along = plus(flow.velocity, -dot(flow.velocity, normal), normal);
  double rate = length(along), viscosity = lattice.wall_viscosity;
  if (geometry_->box().modelled.has_body(piece.body) && rate > 0) {
    const WallUnits<double> law = solve_wall_law(rate * flow.height / viscosity);
    rate *= wall_shear_rate(law) / flow.height;
    viscosity *= 1 + law.eddy_viscosity;
  }
  viscosity += lattice.fluid64.eddy / (18 * std::numbers::sqrt2) * rate;
  return plus({}, viscosity * rate, unit(along));
}

SurfaceFile SurfaceValues::make_file(std::span<const SurfacePiece> pieces,
                                     const SurfaceSamples& samples) {
  const BoxDeck& box = geometry_->box();
  const WordList prefixes = has_means_ ? WordList{"", "mean_"} : WordList{""};
  SurfaceFile file{.arrays = {{"body"}, {"part"}}};
  for (const std::string& prefix : prefixes) {
    file.arrays.insert(file.arrays.end(), {{prefix + "pressure_coefficient"},
                                           {prefix + "pressure"},
                                           {prefix + "wall_shear_stress", 3},
                                           {prefix + "y_plus"}});
  }
  const double unit_of_stress = flow_->units().density * std::pow(flow_->units().velocity(), 2);
  const auto values_on = [&](std::size_t i, const Facet& facet, const Point& centre) {
    std::vector<double> values{1.0 * pieces[i].body, 1.0 * facet.solid};
    for (std::size_t state = 0; state < prefixes.size(); ++state) {
      const NearWallFlow flow = samples.at(i, state).value_or(NearWallFlow{NAN, {NAN}, NAN});
      const double pressure = flow.density * flow_->units().pressure() + box.ambient.head(centre);
      const Point stress = wall_stress(pieces[i], flow);
      values.insert(values.end(), {pressure / dynamic_pressure(), pressure});
      for (const double component : box.grid.axes(stress))
        values.push_back(component * unit_of_stress);
      values.push_back(std::sqrt(vectors::length(stress)) / 2 / flow_->lattice().wall_viscosity);
    }
    return values;
  };

  y_plus_.clear();
  for (std::size_t piece = 0; const Body& body : box.obstacles.bodies()) {
    double wet_area = 0, sum = 0;
    for (const Facet& facet : body.mesh.facets) {
      cutter_.cut(facet, [&](std::span<const Point> corners) {
        const std::vector<double> values = values_on(piece++, facet, centre_of(corners));
        for (std::size_t k = 2; k < corners.size(); ++k) {
          const double area =
              add_triangle({corners[0], corners[k - 1], corners[k]}, values, file, body.axes);
          if (!std::isnan(values.back())) wet_area += area, sum += area * values.back();
        }
      });
    }
    y_plus_.push_back(wet_area > 0 ? sum / wet_area : NAN);
  }
  return file;
}

void SurfaceValues::write_last_state(const std::filesystem::path& folder,
                                     const MpiCommunicator& comm, const StateReader& read) {
  std::vector<SurfacePiece> pieces;
  comm.agree([&] { pieces = list_pieces(); });
  const SurfaceSamples samples(*geometry_, pieces, states(), comm, read);
  comm.on_root([&] { make_file(pieces, samples).write(OutputNames{folder}.surface()); });
}

Facts SurfaceValues::report(Index /*step*/, Json& results) const {
  for (std::size_t i = 0; i < y_plus_.size(); ++i) {
    if (!std::isnan(y_plus_[i]))
      results["bodies"][geometry_->box().obstacles.bodies()[i].name]["y_plus"] = y_plus_[i];
  }
  return {};
}

}  // namespace spillway::lbm
