#include "kernels/pde/gpu_source.hpp"

#include <fmt/ranges.h>

#include <set>

namespace spillway::pde {
namespace {

// Lines of source code.
struct Code {
  std::string text;

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
};

const char* type_of(const Node& node) { return node.is_wide ? "double" : "Real"; }

std::string literal(const Node& node) {
  if (std::isnan(node.number)) return fmt::format("{}(NAN)", type_of(node));
  if (std::isinf(node.number))
    return fmt::format("{}({}INFINITY)", type_of(node), node.number < 0 ? "-" : "");
  return fmt::format("{}({:a})", type_of(node), node.number);
}

// Names the nodes of a program, and prints each lane of them.
class Printer {
 public:
  Printer(const Program& program, int lanes) : nodes_(&program.nodes), lanes_(lanes) {}

  [[nodiscard]] int lanes_of(int node) const { return at(node).varies_along(0) ? lanes_ : 1; }

  // Whether it has a variable.
  [[nodiscard]] bool is_computed(int node) const {
    return at(node).kind != Node::Kind::number && at(node).kind != Node::Kind::read;
  }

  [[nodiscard]] std::string name(int node, int lane) const {
    if (at(node).kind == Node::Kind::number) return literal(at(node));
    if (at(node).kind != Node::Kind::read)
      return fmt::format("v{}_{}", node, lane % lanes_of(node));
    return fmt::format("{}.lane[{}]", pack_name(node, lane),
                       wrap(at(node).offset[0] + lane, lanes_));
  }

  // The variables `x`, `y`, `z` and `time` must be in scope.
  [[nodiscard]] std::string value(int index, int lane) const {
    const Node& node = at(index);
    std::vector<std::string> in;
    for (const int operand : node.operands()) in.push_back(name(operand, lane));
    const std::string list = fmt::format("{}", fmt::join(in, ", "));
    // clang-format off
    switch (node.kind) {
      case Node::Kind::cell:           return fmt::format("double({} + {})", "xyz"[node.index], lane);
      case Node::Kind::time:           return "time";
      case Node::Kind::narrow:         return fmt::format("Real({})", list);
      case Node::Kind::add_scaled:     return fmt::format("add_scaled({}, {})", literal(node), list);
      case Node::Kind::add_difference: return fmt::format("add_difference({}, {})", literal(node), list);
      case Node::Kind::add_curvature:  return fmt::format("add_curvature({}, {})", literal(node), list);
      default: return fmt::format("operate<Operator({})>({})", static_cast<int>(node.op), list);
    }
    // clang-format on
  }

  void define(int node, Code& code) {
    for (const int operand : at(node).operands()) load(operand, code);
    for (int lane = 0; lane < lanes_of(node); ++lane)
      code.line("    const {} {} = {};", type_of(at(node)), name(node, lane), value(node, lane));
  }

  // A pack is read just before its first use, which keeps few of them alive at a time.
  void load(int node, Code& code) {
    for (int lane = 0; lane < lanes_ && at(node).kind == Node::Kind::read; ++lane) {
      if (!loaded_.insert(pack_name(node, lane)).second) continue;
      code.line("    const Pack {} = in.template pack<Input{}, {}>();", pack_name(node, lane),
                at(node).index, fmt::join(pack_offset(node, lane), ", "));
    }
  }

 private:
  [[nodiscard]] const Node& at(int node) const { return (*nodes_)[node]; }

  [[nodiscard]] Cell pack_offset(int node, int lane) const {
    const auto [dx, dy, dz] = at(node).offset;
    return {(dx + lane - wrap(dx + lane, lanes_)) / lanes_, dy, dz};
  }

  [[nodiscard]] std::string pack_name(int node, int lane) const {
    std::string text =
        fmt::format("in{}_{}", at(node).index, fmt::join(pack_offset(node, lane), "_"));
    std::ranges::replace(text, '-', 'm');
    return text;
  }

  const std::vector<Node>* nodes_;
  int lanes_;
  std::set<std::string> loaded_;
};

void print_faces(const Input& input, Code& code) {
  Code choice;
  for (int face = 0; face < 6; ++face) {
    const Axis& axis = input.bounds[face / 2];
    if ((face % 2 == 0 ? axis.low : axis.high) != Face::fixed) continue;
    const Program& program = input.faces->at(face);
    Printer printer(program, 1);
    code.line("  {} static double face{}(int x, int y, int z, double time) {{",
              program.is_number() ? "SPILLWAY_HD" : "SPILLWAY_CALLED", face);
    for (int node = 0; node < std::ssize(program.nodes); ++node) {
      if (printer.is_computed(node)) printer.define(node, code);
    }
    code.line("    return {};\n  }}", printer.name(program.results.front(), 0));
    choice.line("    if (face == {0}) return face{0}(x, y, z, time + {1:a});", face, input.lead);
  }
  code.line("  SPILLWAY_HD static double face(int face, int x, int y, int z, double time) {{");
  code.line("{}    return 0;\n  }}", choice.text);
}

void print_input(const Level& level, int index, const Window& w, Code& code) {
  const Input& input = level.inputs[index];
  const auto output = std::ranges::find_if(level.outputs, [&](const Output& candidate) {
    return input.place.ring == 0 && candidate.place.component == input.place.component;
  });
  code.line("struct Input{} {{", index);
  code.line("  static constexpr int index = {}, ring = {}, component = {}, output = {};", index,
            input.place.ring, input.place.component,
            output == level.outputs.end() ? -1 : output - level.outputs.begin());
  code.line("  static constexpr int least_dx = {}, most_dx = {};", input.low[0], input.high[0]);
  code.line("  SPILLWAY_HD static constexpr Window window() {{ return {{{}}}; }}",
            fmt::join({w.left, w.right, w.south, w.north, w.oldest, w.kept, w.newest, w.pitch,
                       w.packs, w.depth, w.first_pack},
                      ", "));
  code.line("  SPILLWAY_HD static constexpr Bounds bounds() {{\n    return {{");
  for (const Axis& axis : {input.bounds.x, input.bounds.y, input.bounds.z}) {
    code.line("      {{{}, Face({}), Face({}), {}}},", axis.cells, static_cast<int>(axis.low),
              static_cast<int>(axis.high), axis.is_staggered);
  }
  code.line("      {}}};\n  }}", input.bounds.sweep_axis);
  print_faces(input, code);
  code.line("}};");
}

// The constructor works out what is the same in every plane, and `update` the rest.
void print_program(const Program& program, int lanes, Code& code) {
  Printer printer(program, lanes);
  Code start, update;
  for (int node = 0; node < std::ssize(program.nodes); ++node) {
    if (!printer.is_computed(node)) continue;
    if (program.nodes[node].varies_along(2)) {
      printer.define(node, update);
      continue;
    }
    for (int lane = 0; lane < printer.lanes_of(node); ++lane) {
      code.line("  {} {};", type_of(program.nodes[node]), printer.name(node, lane));
      start.line("    {} = {};", printer.name(node, lane), printer.value(node, lane));
    }
  }
  for (int i = 0; const int result : program.results) {
    printer.load(result, update);
    for (int lane = 0; lane < lanes; ++lane)
      update.line("    out[{}].lane[{}] = {};", i, lane, printer.name(result, lane));
    ++i;
  }
  code.line("  SPILLWAY_HD Level(int x, int y, double time) {{\n{}  }}", start.text);
  code.line("  template <class Reader>");
  code.line("  SPILLWAY_HD void update(const Reader& in, int z, Pack* out) const {{\n{}  }}",
            update.text);
}

void print_level(const Scheme& scheme, const Level& level, int lanes, Code& code) {
  std::vector<std::string> inputs(level.inputs.size()), targets;
  for (int i = 0; std::string& name : inputs) name = fmt::format("Input{}", i++);
  targets.reserve(level.outputs.size());
  for (const auto& [place, fault_name] : level.outputs)
    targets.push_back(fmt::format("{{{}, {}, {}}}", place.ring, place.component, fault_name));
  code.line("struct Level {{");
  code.line("  using Real = {};", scheme.fp64 ? "double" : "float");
  code.line("  static constexpr int nx = {}, ny = {}, nz = {};", scheme.cells.x, scheme.cells.y,
            scheme.cells.z);
  code.line("  static constexpr bool is_periodic_in_z = {};", scheme.is_periodic_in_z);
  code.line("  static constexpr int lanes = {}, inputs = {}, outputs = {};", lanes, inputs.size(),
            targets.size());
  code.line("  using Pack = PackOf<Real, lanes>;");
  code.line("  using Inputs = List<{}>;", fmt::join(inputs, ", "));
  code.line("  SPILLWAY_HD static Target target(int i) {{");
  for (int i = 0; i + 1 < std::ssize(targets); ++i)
    code.line("    if (i == {}) return {};", i, targets[i]);
  code.line("    return {};\n  }}", targets.back());
  print_program(level.program, lanes, code);
  code.line("}};");
}

// The kernel's header, and its body.
std::pair<const char*, std::string> kernel_of(const Level& level, const Shape& shape) {
  if (shape.kind == Shape::Kind::plain)
    return {"plain", fmt::format("update_cells<Level, {}, {}>(launch)", shape.columns, shape.rows)};
  if (shape.kind == Shape::Kind::fused) {
    return {"fused", fmt::format("fuse_steps<Level, {}, {}>(launch, shared)", shape.thread_rows,
                                 shape.rows)};
  }
  return {"march", fmt::format("march<Level, {}, {}, {}, {}>(launch, shared)", shape.columns,
                               shape.rows, shape.ahead, lead_of(level))};
}

}  // namespace

KernelSource source_of(const Scheme& scheme, const Level& level, const Shape& shape) {
  const auto [header, body] = kernel_of(level, shape);
  Code code;
  code.line("#include \"kernels/pde/gpu_{}.cuh\"", header);
  code.line("using namespace spillway;\nusing namespace spillway::pde;");
  for (int index = 0; const Window& window : windows_of(level, shape))
    print_input(level, index++, window, code);
  print_level(scheme, level, shape.lanes, code);
  code.line("extern __shared__ PackOf<float, 4> shared[];");
  code.line("extern \"C\" __global__ void __launch_bounds__({}, {})", shape.threads(),
            shape.least_blocks);
  code.line("{}(const __grid_constant__ Launch launch) {{ {}; }}", KernelSource::entry, body);
  return {code.text, shape.threads(), shared_bytes(scheme, level, shape)};
}

}  // namespace spillway::pde
