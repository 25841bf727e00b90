// The faces of cells at which heat meets a body or a face of the box. They are few, so they are
// listed, and a second kernel adds their heat to what the transport kernel gave.
#pragma once

#include "kernels/thermal/medium.hpp"

namespace spillway::thermal {

enum class Touch : std::uint8_t {
  held,    // To the temperature `value`.
  flux,    // `value` times the conductance enters.
  joined,  // To another cell, which lists the same conductance.
  inlet,   // Fluid crosses. While it enters, the face is held.
  outlet,  // Fluid crosses at the cell's own temperature.
};

// Sorted by plane and cell.
struct Contact {
  int z = 0, cell = 0;
  Touch touch = Touch::held;
  std::uint8_t face = 0;    // Of the cell: twice the axis, plus the side.
  std::int16_t timed = -1;  // Among the set-up's timed contacts.
  int column = -1;          // Of the table of heat flows.
  int other = 0;            // The joined cell, in its own plane.
  float distance = 0.5F;    // To the wall, in cells.
  double conductance = 0, value = 0;

  [[nodiscard]] SPILLWAY_HD int sign() const { return face % 2 == 0 ? -1 : 1; }
};

struct ContactList {
  Contact* items;
  Index count;

  explicit ContactList(SparseItems sparse)
      : items(sparse.as<Contact>().data()), count(std::ssize(sparse.as<Contact>())) {}

  // The first that is not below plane z.
  [[nodiscard]] SPILLWAY_HD Index first_from(int z) const {
    Index low = 0, high = count;
    while (low < high) {
      const Index middle = (low + high) / 2;
      items[middle].z < z ? low = middle + 1 : high = middle;
    }
    return low;
  }
};

// The speed at which fluid enters through a contact. There is no excess beyond it.
template <class Storage, class Real>
SPILLWAY_HD double inflow_at(const Step& step, const Contact& contact) {
  if constexpr (!std::is_same_v<Storage, Still>) {
    if (contact.touch == Touch::inlet || contact.touch == Touch::outlet) {
      const Real* excess = step.plane<Real>(current_ring, contact.z, step.medium.at.excess);
      return -excess_diffusivity * excess[contact.cell] -
             contact.sign() *
                 speed_along<OneLane<Real>, Storage>(
                     contact.face / 2,
                     step.plane<typename Storage::Word>(flow_ring, contact.z) + contact.cell,
                     step.medium, step.plane<Real>(current_ring, contact.z)[contact.cell]);
    }
  }
  return 0;
}

// A wall can lie very near a centre, so what is held acts on the new temperature. That is stable
// for any conductance, and is the heat that `HeatFlows` then finds.
template <class Real, class Storage>
struct AddContacts {
  Step step;
  ContactList list;
  FaultLog fault;

  // The first contact of a cell applies them all, so their order is fixed.
  SPILLWAY_HD void operator()(Index first) const {
    const int z = list.items[first].z, cell = list.items[first].cell;
    const auto is_here = [&](Index i) {
      return i >= 0 && i < list.count && list.items[i].z == z && list.items[i].cell == cell;
    };
    if (is_here(first - 1)) return;
    Real& value = step.plane<Real>(next_ring, z)[cell];
    double gain = 0, held = 0;
    for (Index i = first; is_here(i); ++i) {
      const Contact& contact = list.items[i];
      const double inflow = inflow_at<Storage, Real>(step, contact);
      if (inflow != 0)
        step.plane<Real>(next_ring, z, step.medium.at.excess)[cell] += static_cast<Real>(inflow);
      if (contact.touch == Touch::flux) {
        gain += contact.conductance * contact.value;
      } else if (contact.touch == Touch::joined) {
        const int other_z = contact.face / 2 == 2 ? z + contact.sign() : z;
        gain +=
            contact.conductance * (double{step.plane<Real>(current_ring, other_z)[contact.other]} -
                                   step.plane<Real>(current_ring, z)[cell]);
      } else if (contact.touch == Touch::held || (contact.touch == Touch::inlet && inflow > 0)) {
        gain += (contact.conductance + inflow) * (contact.value - value);
        held += contact.conductance + inflow;
      }
    }
    const float* lightness = step.plane<float>(materials_ring, z, step.medium.at.lightness);
    const double capacity = lightness == nullptr ? 1 : 1.0 / lightness[cell];
    const Dither dither = step.dither(z, Dither::contacts);
    value = dither.add<OneLane<Real>>(value, static_cast<Real>(gain / (capacity + held)), cell);
    if (!is_finite(value)) fault.report(step.medium.cells, z, cell);
  }
};

// Sets the values of the contacts that follow one formula of time.
struct RenewContacts {
  TimedContact timed;  // At one time.
  int number;
  Placing placing;
  Extent cells;
  ContactList list;

  SPILLWAY_HD void operator()(Index item) const {
    Contact& contact = list.items[item];
    if (contact.timed != number) return;
    const int y = contact.cell / cells.x;
    double at[3] = {1.0 * (contact.cell - y * cells.x), 1.0 * y, 1.0 * wrap(contact.z, cells.z)};
    at[contact.face / 2] += contact.sign() * double{contact.distance};
    contact.value = placing.value(timed.formula, at[0], at[1], at[2]) + timed.offset;
  }
};

// Into the cells, in a step.
struct HeatFlow {
  double heat = 0;
  double entering = 0,
         unheld = 0;  // Volumes of fluid: all, and that with no temperature of its own.

  SPILLWAY_HD void merge(const HeatFlow& other) {
    heat += other.heat, entering += other.entering, unheld += other.unheld;
  }
};

struct HeatFlowTask {
  Rings rings;
  SparseItems contacts;
  PlaneRange planes;
  double time;
  double datum;  // The stored temperature at which the fluid carries no heat.
  int columns;
  HeatFlow* records;  // [plane][column]
};

// A line is one column of one plane.
template <class Real, class Storage>
struct HeatFlows {
  using Record = HeatFlow;

  Step step;
  ContactList list;
  int first_plane, columns;
  double datum;
  HeatFlow* records;

  struct Line {
    const HeatFlows* all;
    Index begin, end;
    int column;
    HeatFlow* result;

    SPILLWAY_HD HeatFlow operator()(Index item) const {
      const Contact& contact = all->list.items[item];
      if (contact.column != column) return {};
      if (contact.touch == Touch::flux) return {contact.conductance * contact.value};
      const double own = all->step.template plane<Real>(current_ring, contact.z)[contact.cell];
      const double conducted = contact.conductance * (contact.value - own);
      if (contact.touch == Touch::held) return {conducted};
      const double inflow = inflow_at<Storage, Real>(all->step, contact),
                   entering = inflow > 0 ? inflow : 0;
      if (contact.touch == Touch::inlet && inflow > 0)
        return {conducted + inflow * (contact.value - all->datum), entering};
      return {inflow * (own - all->datum), entering, entering};
    }
  };

  [[nodiscard]] SPILLWAY_HD Line line(Index n) const {
    const int z = first_plane + static_cast<int>(n / columns);
    return {this, list.first_from(z), list.first_from(z + 1), static_cast<int>(n % columns),
            records + n};
  }
};

}  // namespace spillway::thermal
