#include "sim/physics/thermal/material.hpp"

#include <list>

namespace spillway::thermal {
namespace {

// A diffusivity is a conductivity with a capacity of 1.
Setting conductivity_key(const Setting& table, WordList keys) {
  keys.insert(keys.begin(), {"conductivity", "capacity", "diffusivity", "source", "power_density"});
  table.allow(keys);
  if (table["diffusivity"] && (table["conductivity"] || table["capacity"]))
    throw table["diffusivity"].error("give this, or conductivity and capacity, but not both");
  if (!table["diffusivity"] && !table["conductivity"])
    throw table["diffusivity"].error("is missing; give it, or conductivity and capacity");
  if (table["conductivity"] && !table["capacity"])
    throw table["capacity"].error(
        "is missing; give the heat capacity per volume, which is the density times the specific "
        "heat");
  return table[table["diffusivity"] ? "diffusivity" : "conductivity"];
}

double highest_ratio(const FieldFormula& over, const FieldFormula& under, const Grid& grid) {
  std::list<double> of_threads;
  for_rows(grid.cells.y, {0, grid.cells.z}, [&]() -> RowWorker {
    double* mine = nullptr;
#pragma omp critical
    mine = &of_threads.emplace_back();
    return [&grid, mine, top = over, bottom = under, tops = std::vector<double>(grid.cells.x),
            bottoms = std::vector<double>(grid.cells.x)](int y, int z) mutable {
      top.fill_row(grid, y, z, tops);
      bottom.fill_row(grid, y, z, bottoms);
      for (int x = 0; x < grid.cells.x; ++x) *mine = std::max(*mine, tops[x] / bottoms[x]);
    };
  });
  return std::ranges::max(of_threads);
}

}  // namespace

Material::Material(const Setting& table, const Grid& grid, WordList own_keys)
    : conductivity(conductivity_key(table, std::move(own_keys)), grid, {}, Sign::non_negative),
      capacity(table["capacity"], grid, 1, Sign::positive),
      source(table["source"], grid, 0, Sign::any, Timing::timed),
      power_density(table["power_density"], grid, 0, Sign::any, Timing::timed),
      conductivities(conductivity.range(grid)),
      capacities(capacity.range(grid)) {
  if (conductivities.most == 0) {
    throw table[table["diffusivity"] ? "diffusivity" : "conductivity"].error(
        "is 0 everywhere; it must be greater than 0 somewhere");
  }
  highest_diffusivity = capacities.least == capacities.most
                            ? conductivities.most / capacities.most
                            : highest_ratio(conductivity, capacity, grid);
}

}  // namespace spillway::thermal
