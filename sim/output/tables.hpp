// The tables that have a row at each monitor step. Every call is collective.
#pragma once

#include <deque>

#include "io/output/table.hpp"
#include "sim/execute/simulation.hpp"

namespace spillway {

class Tables {
 public:
  // Earlier rows are kept. With `drops_closing_row`, that of the simulation's own step is not.
  Tables(const std::filesystem::path& folder, const std::vector<Monitor>& monitors,
         OutputInterval interval, bool drops_closing_row, Simulation& simulation);
  Tables(const Tables&) = delete;
  Tables& operator=(const Tables&) = delete;

  // Gives each table a row at the present step, unless it has one.
  void close();
  void flush();
  void sync();

  // Of the first table, on rank 0. It is -1 if there is no row.
  [[nodiscard]] Index last_step() const;

 private:
  // A file on rank 0, and the observers that feed it on all ranks.
  struct File {
    std::string name;
    WordList columns;
    std::vector<const Monitor*> monitors;
    std::vector<Observer*> observers;
    std::optional<Table> table;
    std::vector<double> row;  // What the monitors have given of the next one.
    Index last_row = -1;
  };

  void add_values(File& file, Index step, std::span<const double> values) const;

  Simulation* simulation_;
  std::deque<File> files_;
};

}  // namespace spillway
