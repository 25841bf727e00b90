#include "sim/output/checkpoint.hpp"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "io/base/version.hpp"
#include "sim/output/checkpoint_ends.hpp"
#include "sim/output/digest.hpp"

namespace spillway {
namespace {

namespace fs = std::filesystem;

// Format 2 has the layout of format 1. Its state may be relative to a reference temperature or an
// ambient pressure, which a program that knows only format 1 would misread.
constexpr Index checkpoint_format = 2;

std::string state_path(const Field& field) { return "/state/" + field.name; }
std::string checksum_path(const Field& field) { return "/checksums/" + field.name; }

hdf5::Shape shape_of(const Field& field, const Problem& problem) {
  const Extent n = problem.grid.cells;
  if (field.packed_bytes > 0 && !problem.packing)
    return {n.z, field.packed_bytes / size_of(field.type)};
  return {n.z, field.components, n.y, n.x};
}

Index header_checksum(Index step, const std::string& physics, const std::string& deck,
                      std::vector<double> history, const std::vector<double>& clock) {
  history.insert(history.end(), clock.begin(), clock.end());
  return static_cast<Index>(checksum(std::array{static_cast<Checksum>(step), checksum(physics),
                                                checksum(deck), checksum(history)}));
}

std::vector<double> read_list(const hdf5::Reader& in, const std::string& path) {
  const hdf5::Shape length = in.shape(path);
  std::vector<double> list(length.size() == 1 ? length[0] : 0);
  in.read(path, ValueType::f64, 0, std::ssize(list), list.data());
  return list;
}

// Whatever keeps `read` from making sense of the file counts as damage.
void read_together(const MpiCommunicator& comm, const std::function<void()>& read) {
  try {
    comm.agree(read);
  } catch (const AgreedError& error) {
    if (error.code() != Exit::bad_input) throw;
    throw DamagedCheckpoint(error.what());
  }
}

std::vector<Checksum> saved_checksums(const hdf5::Reader& reader, const Field& field,
                                      PlaneRange planes) {
  std::vector<Checksum> sums(planes.size());
  reader.read(checksum_path(field), ValueType::u64, planes.begin, planes.size(), sums.data());
  return sums;
}

// The first of this rank's planes whose checksum is not the saved one.
std::optional<int> first_mismatch(const hdf5::Reader& reader, const Digest& digest,
                                  const Simulation& simulation, FieldKind kind) {
  const FieldSet& fields = simulation.model().problem.fields;
  const PlaneRange owned = simulation.domain().owned();
  for (const FieldId id : fields.of_kind(kind)) {
    if (fields[id].optional && !reader.has(state_path(fields[id]))) continue;
    const std::vector<Checksum> saved = saved_checksums(reader, fields[id], owned);
    for (int z = owned.begin; z < owned.end; ++z) {
      if (digest.planes(id)[z] != saved[z - owned.begin]) return z;
    }
  }
  return {};
}

}  // namespace

std::string physics_text(const DeckValues& physics) {
  Json json = {{"given", Json::object()}, {"defaults", Json::object()}};
  for (const auto& [key, value] : physics)
    json[value.given ? "given" : "defaults"][key] = value.text;
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::optional<DeckValues> parse_physics(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    DeckValues physics;
    for (const bool given : {true, false}) {
      for (const auto& [key, value] : json.at(given ? "given" : "defaults").items()) {
        physics[key] = {value.get<std::string>(), given};
      }
    }
    return physics;
  } catch (const Json::exception&) {
    return {};
  }
}

std::unique_ptr<hdf5::Writer> start_checkpoint(const fs::path& file, Simulation& simulation,
                                               const DeckValues& physics, const std::string& deck,
                                               std::span<std::byte> spool) {
  const Problem& problem = simulation.model().problem;
  const FieldSet& fields = problem.fields;
  const MpiCommunicator& comm = simulation.domain().comm();
  const PlaneRange owned = simulation.domain().owned();
  const Index step = simulation.step();
  const std::string values = physics_text(physics);
  std::vector<double> history;
  for (const auto& part : simulation.model().histories) part->save(history);
  const std::vector<double> clock = simulation.clock().saved();

  const auto lay_out = [&](hdf5::Writer& out) {
    out.text("/spillway/deck", deck);
    out.text("/spillway/physics", values);
    out.dataset("/spillway/history", ValueType::f64, {std::ssize(history)});
    if (!clock.empty()) out.dataset("/spillway/clock", ValueType::f64, {std::ssize(clock)});
    out.attribute("/spillway", "format_version", std::array{checkpoint_format});
    out.attribute("/spillway", "version", std::string(program_version));
    out.attribute("/spillway", "step", std::array{step});
    out.attribute("/spillway", "time", std::array{simulation.time()});
    out.attribute("/spillway", "checksum",
                  std::array{header_checksum(step, values, deck, history, clock)});
    for (const FieldId id : fields.persistent()) {
      const Field& field = fields[id];
      if (field.kind == FieldKind::state) {
        out.dataset(state_path(field), field.type, shape_of(field, problem));
      }
      // Constants are built again from the inputs; their checksums show that those are the same.
      out.dataset(checksum_path(field), ValueType::u64, {problem.grid.cells.z});
    }
    lay_out_ends(out, simulation.state());
  };
  const auto fill = [&](hdf5::Writer& out) {
    // The state goes first, since the spool has room for no more.
    Digest digest(problem);
    simulation.state().read(owned, [&](const FieldViews& views, PlaneRange planes) {
      digest.add_cleared(simulation.model(), views, planes);
      for (const FieldId id : fields.of_kind(FieldKind::state)) {
        out.write(state_path(fields[id]), planes.begin, planes.size(),
                  views[id].plane(planes.begin));
      }
    });
    for (const FieldId id : fields.persistent()) {
      out.write(checksum_path(fields[id]), owned.begin, owned.size(),
                digest.planes(id).subspan(owned.begin).data());
    }
    write_ends(out, simulation.state());
    if (comm.is_root()) out.write("/spillway/history", 0, std::ssize(history), history.data());
    if (comm.is_root() && !clock.empty()) {
      out.write("/spillway/clock", 0, std::ssize(clock), clock.data());
    }
  };
  const Index extra =
      std::ssize(deck) + std::ssize(values) + std::ssize(history) * Index{sizeof(double)};
  return std::make_unique<hdf5::Writer>(file, problem.checkpoint_bytes() + extra, comm, lay_out,
                                        fill, spool);
}

CheckpointHeader read_checkpoint_header(const fs::path& file, const MpiCommunicator& comm) {
  CheckpointHeader header;
  Index format = 0;
  // A file that a rank cannot open is not damaged, and an older one is no answer.
  comm.agree([&] { File(file, O_RDONLY).close(); });
  read_together(comm, [&] {
    const hdf5::Reader in(file);
    format = in.integer("/spillway", "format_version");
    if (format > checkpoint_format) return;
    header.step = in.integer("/spillway", "step");
    header.time = in.real("/spillway", "time");
    header.history = read_list(in, "/spillway/history");
    if (in.has("/spillway/clock")) header.clock = read_list(in, "/spillway/clock");
    const std::string values = in.text("/spillway/physics");
    const auto physics = parse_physics(values);
    if (!physics || in.integer("/spillway", "checksum") !=
                        header_checksum(header.step, values, in.text("/spillway/deck"),
                                        header.history, header.clock)) {
      throw bad_input("{}: its header does not match its checksum", file.string());
    }
    header.physics = *physics;
  });
  comm.agree([&] {
    if (format > checkpoint_format) {
      throw bad_input(
          "{}: has format version {}, and this program reads up to {}; use a newer spillway",
          file.string(), format, checkpoint_format);
    }
  });
  return header;
}

void read_checkpoint_state(const fs::path& file, Simulation& simulation) {
  const Problem& problem = simulation.model().problem;
  const MpiCommunicator& comm = simulation.domain().comm();
  const PlaneRange owned = simulation.domain().owned();
  std::optional<int> other_geometry;
  read_together(comm, [&] {
    const hdf5::Reader in(file);
    Digest digest(problem);
    simulation.state().write(
        FieldKind::state, owned, [&](const FieldViews& views, PlaneRange planes) {
          for (const FieldId id : problem.fields.of_kind(FieldKind::state)) {
            const Field& field = problem.fields[id];
            if (field.optional && !in.has(state_path(field))) {
              std::ranges::fill(plane_bytes(views[id], planes), std::byte{});
              continue;
            }
            if (in.shape(state_path(field)) != shape_of(field, problem)) {
              throw bad_input("{}: it holds a grid of another shape", file.string());
            }
            in.read(state_path(field), field.type, planes.begin, planes.size(),
                    views[id].plane(planes.begin));
          }
          digest.add(views, FieldKind::state, planes);
          for (const auto& history : simulation.model().histories) history->migrate(views, planes);
        });
    if (const auto z = first_mismatch(in, digest, simulation, FieldKind::state)) {
      throw bad_input("{}: plane {} does not match its checksum", file.string(), *z);
    }
    read_ends(in, file, simulation.state());
    if (problem.plane_bytes(FieldKind::constant) == 0) return;
    simulation.state().read(owned, [&](const FieldViews& views, PlaneRange planes) {
      digest.add(views, FieldKind::constant, planes);
    });
    other_geometry = first_mismatch(in, digest, simulation, FieldKind::constant);
  });
  read_together(comm, [&] {
    if (other_geometry) {
      throw bad_input(
          "{}: at plane {} it does not belong to the deck's image or geometry; if that "
          "file has changed, restore it",
          file.string(), *other_geometry);
    }
  });
}

}  // namespace spillway
