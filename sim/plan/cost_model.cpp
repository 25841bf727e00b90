#include "sim/plan/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/common/plane_sums.hpp"
#include "sim/comm/halo.hpp"
#include "sim/store/spilled_planes.hpp"

namespace spillway {
namespace {

// The times of transfers and of kernels vary from slab to slab, so where they are nearly equal each
// stalls the other. This is the factor on the longer: 1.06 if they are equal, and 1.006 at 4 to 5.
double mutual_stalls(double link_seconds, double compute_seconds) {
  constexpr double power = 12;
  const auto [shorter, longer] = std::minmax(link_seconds, compute_seconds);
  return shorter > 0 ? std::pow(1 + std::pow(shorter / longer, power), 1 / power) : 1;
}

}  // namespace

CostModel::CostModel(const Problem& problem, int ranks, const Rates& rates)
    : problem_(&problem),
      partition_(problem.partition(ranks)),
      owned_(partition_.owned(0)),
      rates_(rates),
      state_plane_bytes_(problem.plane_bytes(FieldKind::state)),
      persistent_plane_bytes_(problem.persistent_plane_bytes()) {}

// Rank 0 owns as many planes as any. It is given the ghosts of a rank in the middle.
PlaneRange CostModel::stored(int ghosts) const {
  PlaneRange planes = partition_.stored(0, ghosts);
  if (!partition_.periodic && partition_.ranks > 2) {
    planes.begin = std::max(-ghosts, planes.end - partition_.planes);
  }
  return planes;
}

int CostModel::most_movable(const Sweep& sweep) const {
  const int ghosts = sweep.ghosts(problem_->step);
  return movable_planes(owned_, stored(ghosts), ghosts).size();
}

double CostModel::repeated_work(const Sweep& sweep) const {
  const int stages = problem_->step.stages_in(sweep.depth);
  double ghosts = 0;
  for (int rank = 0; rank < partition_.ranks && !sweep.wraps; ++rank) {
    for (int left = 1; left < stages; ++left)
      ghosts += partition_.stored(rank, left * problem_->step.radius).size() -
                partition_.owned(rank).size();
  }
  return ghosts / stages / partition_.planes;
}

// A ring holds a window and one plane more, and an estimate is only good to a plane either way.
Index CostModel::sparse_device_bytes(const SparseLimit& most, const Sweep& sweep) const {
  const int planes = stored_planes(sweep);
  if (!sweep.streams_sparse) return most.in_all(planes);
  const Index ring =
      most.in_window(sweep.slots(problem_->step, FieldKind::sparse, planes)) + most.in_window(3);
  return sweep.wraps_alone() ? ring : std::min(ring, most.in_all(planes));
}

Index CostModel::fetched_plane_bytes(const Sweep& sweep) const {
  const int planes = stored_planes(sweep);
  return persistent_plane_bytes_ +
         (sweep.streams_sparse ? problem_->sparse_bytes(planes) / planes : 0);
}

Footprint CostModel::footprint(const Sweep& sweep) const {
  const StepSpec& step = problem_->step;
  const FieldSet& fields = problem_->fields;
  const Index area = problem_->grid.cells.area();
  const int planes = stored_planes(sweep);
  const Index home = planes * persistent_plane_bytes_;
  Footprint need{.device = problem_->observer_device_bytes +
                           (sweep.wraps_alone() ? sweep.wrap_bytes(*problem_) : 0)};
  for (const FieldId id : fields.all()) {
    const Field& field = fields[id];
    const Index plane_bytes = field.plane_bytes(area);
    Index bytes = sweep.slots(step, field.kind, planes) * plane_bytes;
    if (field.kind == FieldKind::sparse) {
      bytes = sparse_device_bytes(field.most_bytes, sweep);
    } else if (field.kind == FieldKind::ends) {
      bytes = std::min(planes, problem_->grid.cells.z - field.gap.size()) * plane_bytes;
    } else if (sweep.store.page_bytes > 0 && field.is_persistent()) {
      // Whole pages move, so the window may be a page longer at each end.
      bytes = std::min(bytes + 2 * sweep.store.page_bytes, planes * plane_bytes);
      need.managed_window += bytes;
    }
    need.device += bytes;
  }
  need.device +=
      sweep.slots(step, FieldKind::scratch, planes) * sum_chunks(area) * problem_->sum_bytes;

  if (sweep.store.has_window) need.host = home - sweep.homes.elsewhere() * persistent_plane_bytes_;
  if (sweep.homes.elsewhere() > 0) {
    const Index record = SpillRecord(*problem_).bytes();
    need.device += sweep.homes.on_device * persistent_plane_bytes_;
    need.disk = sweep.homes.on_disk * record;
    need.host += batch_planes(sweep, planes, persistent_plane_bytes_) * persistent_plane_bytes_ +
                 2 * record * SpilledPlanes::buffers(sweep);
  }
  if (sweep.has_seams) {
    need.host += (rates_.shares_pages ? 1 : 2) * sweep.wrap_bytes(*problem_) +
                 sweep.ghosts(step) * state_plane_bytes_;
  }
  if (sweep.streams_sparse) need.host += problem_->sparse_bytes(planes);
  if (problem_->packing != nullptr) {
    const Index dense = area * fields.cell_bytes(fields.persistent());
    need.host += batch_planes(sweep, planes, dense) * dense;
  }
  if (sweep.store.page_bytes > 0) need.managed = home;
  if (!sweep.store.window_is_copy) {
    need.host += std::min(home, std::max(batch_bytes, persistent_plane_bytes_));
    if (partition_.ranks > 1) {
      const int ghosts = step.ghosts_for(sweep.depth);
      need.device += rates_.device_boxes * halo_buffer_bytes(ghosts, state_plane_bytes_);
      need.host += 4 * Index{ghosts} * state_plane_bytes_;
    }
  }
  return need;
}

// The mean over a pass, in which some steps may be fused.
double CostModel::stage_seconds(const Sweep& sweep, int planes) const {
  const int fused = sweep.fused_count(sweep.depth);
  const double single = rates_.stage_seconds + planes * rates_.plane_seconds;
  return std::lerp(single, rates_.fused_seconds(*problem_, planes), 1.0 * fused / sweep.depth);
}

double CostModel::compute_seconds(const Wavefront& front, const Sweep& sweep, int slab) const {
  const int stages = front.stages() + (problem_->step.copies_back(sweep.depth) ? 1 : 0);
  const double whole = stage_seconds(sweep, sweep.slab);
  if (front.computed(slab, 1).size() == sweep.slab &&
      front.computed(slab, stages).size() == sweep.slab) {
    return stages * whole;
  }
  double total = 0;
  for (int stage = 1; stage <= stages; ++stage) {
    const int planes = front.computed(slab, stage).size();
    if (planes > 0) total += planes == sweep.slab ? whole : stage_seconds(sweep, planes);
  }
  return total;
}

// Each stage makes two copies, and one more launch where its ghosts end.
double CostModel::wrap_seconds(const Sweep& sweep) const {
  return 4 * static_cast<double>(sweep.wrap_bytes(*problem_)) / rates_.device_copy +
         3 * problem_->step.stages_in(sweep.depth) * rates_.stage_seconds;
}

double CostModel::seam_bytes(const Wavefront& front, const Sweep& sweep, int slab,
                             bool loads) const {
  const PlaneRange between = front.slabs_between_ends();
  if (!sweep.has_seams || (loads ? slab < between.end : slab > between.begin)) return 0;
  const int radius = problem_->step.radius;
  double planes = 0;
  for (int stage = 1; stage <= front.stages(); ++stage)
    planes += front.trailing(slab, stage * radius, front.wrap_planes(stage, loads)).size();
  return planes * static_cast<double>(sweep.wrap_bytes(*problem_)) /
         sweep.wrap_slots(problem_->step) / problem_->step.stages_in(1);
}

// Only the low ghosts hold a pass up; the high ones travel while it runs.
double CostModel::exchange_seconds(const Sweep& sweep) const {
  if (partition_.ranks == 1 && !partition_.periodic) return 0;
  if (sweep.wraps_alone()) return wrap_seconds(sweep);
  const auto bytes =
      static_cast<double>(problem_->step.ghosts_for(sweep.depth) * state_plane_bytes_);
  if (sweep.has_seams && rates_.shares_pages) return rates_.exchange_seconds;
  const int sides = rates_.overlaps || sweep.has_seams ? 1 : 2;
  if (sweep.store.window_is_copy) {
    return partition_.ranks == 1 ? (sides - 1) * bytes / rates_.host_copy
                                 : rates_.exchange_seconds + sides * bytes / rates_.network;
  }
  if (partition_.ranks == 1) {
    // Two copies on the device, which move as many bytes as a stage on the same planes.
    return 2 * problem_->step.ghosts_for(sweep.depth) * rates_.plane_seconds;
  }
  const double per_byte =
      rates_.peer > 0 ? 1 / rates_.peer
                      : 2 / rates_.link_both + (rates_.shares_pages ? 0 : 1 / rates_.network);
  return rates_.exchange_seconds + sides * bytes * per_byte;
}

// Follows the slabs through the three streams.
double CostModel::seconds_per_step(const Sweep& sweep) const {
  const int ghosts = problem_->step.ghosts_for(sweep.depth);
  const Wavefront front(problem_->step, sweep, sweep.depth, owned_,
                        sweep.has_seams ? owned_.widened(ghosts) : stored(ghosts));
  const double over_link = 1 - 1.0 * sweep.homes.on_device / stored_planes(sweep);
  const bool moves = sweep.store.has_window;
  // With no prefetch, each step reaches its planes over the link.
  const bool by_step = sweep.store.prefetch == Prefetch::none && rates_.overlaps;
  const int crossings = by_step ? sweep.depth : 1;
  const Index fetched_bytes = fetched_plane_bytes(sweep);
  std::vector<double> released(front.slabs());
  double fetched = 0, computed = 0, uploads = 0, kernels = 0, downloads = 0;
  for (int slab = 0; slab < front.slabs(); ++slab) {
    // At the two ends of a pass only one direction is busy.
    const auto link = [&](bool shared) { return shared ? rates_.link_both : rates_.link_alone; };
    const bool downloading = slab > 1 && !front.finished(slab - 2).empty();
    const bool uploading = slab + 2 < front.slabs() && !front.fetched(slab + 2).empty();
    const auto up = static_cast<double>(front.fetched(slab).size() * fetched_bytes);
    const auto down = static_cast<double>(front.finished(slab).size() * state_plane_bytes_);
    const double loaded = seam_bytes(front, sweep, slab, true),
                 saved = seam_bytes(front, sweep, slab, false);
    const double fetch =
        moves ? (crossings * over_link * up + loaded) / link(downloading || saved > 0) : 0;
    const double release =
        moves ? (crossings * over_link * down + saved) / link(uploading || loaded > 0) : 0;
    // Transfers that run beside the kernels take their share of the card's own bandwidth, of
    // which fused steps have some to spare.
    const double crowding = moves && rates_.overlaps && sweep.fused_count(sweep.depth) == 0
                                ? (2 - over_link) * (up + down) / rates_.device_copy
                                : 0;
    const double compute = compute_seconds(front, sweep, slab) + crowding;

    const int freeing = slab - sweep.lead - 2;
    fetched = std::max(fetched, freeing >= 0 ? released[freeing] : 0) + fetch;
    computed = std::max(computed, fetched) + compute;
    released[slab] = std::max(computed, slab > 0 ? released[slab - 1] : 0) + release;
    uploads += fetch, kernels += compute, downloads += release;
  }
  const SpillRecord record(*problem_);
  const double disk =
      sweep.homes.on_disk * static_cast<double>(record.bytes() + record.state) / assumed_disk_rate;
  double pass = rates_.overlaps
                    ? released.back() * mutual_stalls(std::max(uploads, downloads), kernels)
                    : uploads + kernels + downloads;
  if (sweep.has_seams && !rates_.shares_pages) {
    // They cross the network while the slabs between the two ends are computed.
    const double cover = pass * front.slabs_between_ends().size() / front.slabs();
    pass +=
        std::max(0.0, static_cast<double>(sweep.wrap_bytes(*problem_)) / rates_.network - cover);
  }
  // The disk waits while the window fills and drains, so the shorter of the two is not all hidden.
  const double exposed = std::min(1.0, 1.0 * (ghosts + 3 * sweep.slab) / owned_.size());
  return (exchange_seconds(sweep) + std::max(pass, disk) + exposed * std::min(pass, disk)) /
         sweep.depth;
}

double CostModel::transfer_ratio(const Sweep& sweep) const {
  const double fetch = static_cast<double>(sweep.slab * persistent_plane_bytes_) / rates_.link_both;
  return fetch / (problem_->step.stages_in(sweep.depth) * stage_seconds(sweep, sweep.slab));
}

}  // namespace spillway
