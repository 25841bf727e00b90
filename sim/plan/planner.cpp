#include "sim/plan/planner.hpp"

#include <bit>
#include <cmath>
#include <set>

#include "io/base/error.hpp"
#include "io/base/quantities.hpp"
#include "sim/store/end_store.hpp"
#include "sim/store/stores.hpp"

namespace spillway {
namespace {

// Plans this close to the fastest count as equal, and the one that needs least wins.
constexpr double as_fast = 1.005;
// A disk wears, and its speed is a guess, so it must gain this much.
constexpr double worth_a_disk = 1.1;
// Prefetches start this much earlier than the measured rates call for.
constexpr double lead_margin = 1.2;
constexpr int deepest_resident = 32, deepest_windowed = 256, deepest_spilled = 1024;
// A resident run's scratch fields stay below a quarter of the state, unless they are this small.
constexpr Index trifling_bytes = 64 * MiB;

struct Candidate {
  Sweep sweep;
  Footprint need;
  double seconds = 0;
};

// Where a search may put planes, besides the host.
enum class Reach : std::uint8_t { host, device, disk };

class Search {
 public:
  Search(const Problem& problem, const PlanOptions& options, const Budgets& budgets, int ranks,
         const Rates& rates, Reach reach = Reach::host)
      : reach_(reach),
        problem_(problem),
        options_(options),
        budgets_(budgets),
        ranks_(ranks),
        fused_steps_(rates.fused_steps),
        model_(problem, ranks, rates) {}

  [[nodiscard]] std::vector<Candidate> candidates(const StoreTraits& store) const {
    std::vector<Candidate> all;
    for (Sweep kind : kinds(store)) {
      for (const int depth : depths(kind)) {
        kind.depth = depth;
        if (kind.wraps && planes_between_ends(kind) < (kind.has_seams ? 1 : 0)) break;
        if (kind.has_seams && !seams_miss_ends(problem_, kind, ranks_)) break;
        for (const int slab : slabs(kind)) {
          kind.slab = slab;
          const Sweep sweep = with_homes(with_lead(kind));
          const Footprint need = model_.footprint(sweep);
          if (reach_ == Reach::host || fits(need))
            all.push_back({sweep, need, model_.seconds_per_step(sweep)});
        }
      }
    }
    return all;
  }

  [[nodiscard]] bool fits_host(const Footprint& need) const {
    return host_need(need) <= budgets_.host;
  }
  [[nodiscard]] bool fits(const Footprint& need) const {
    return need.device <= budgets_.device && fits_host(need);
  }

  [[nodiscard]] Error refusal(const StoreTraits& store) const {
    Sweep least{store, options_.slab.value_or(1), depths({store}).front()};
    least.streams_sparse = may_stream_sparse(store);
    const Footprint need = model_.footprint(with_homes(least));
    const bool host = !fits_host(need);
    const Index bytes = host ? host_need(need) : need.device;
    const char* fix = "raise memory.device_budget, or set grid.sweep_axis to the longest axis";
    if (host && store.window_is_copy && !options_.may_spill) {
      fix =
          "use a smaller grid, or more memory or nodes (see memory.host_budget), or set "
          "memory.spill_directory to keep the rest on disk";
    } else if (host) {
      fix = "use a smaller grid, or more memory or nodes (see memory.host_budget)";
    } else if (!store.has_window) {
      fix = "set memory.mode to \"auto\" or \"streamed\", or raise memory.device_budget";
    } else if (options_.slab || options_.depth) {
      fix = "lower memory.slab_planes or memory.steps_per_pass, or raise memory.device_budget";
    }
    const Extent n = problem_.grid.in_users_axes().cells;
    return bad_input(
        "a grid of {} x {} x {} cells does not fit: in {} mode each rank needs at least "
        "{} ({} bytes) of {} memory, but may use {}; {}",
        n.x, n.y, n.z, store.name, format_bytes(bytes), bytes, host ? "host" : "device",
        format_bytes(host ? budgets_.host : budgets_.device), fix);
  }

 private:
  [[nodiscard]] Index host_need(const Footprint& need) const {
    return need.host + (budgets_.are_one ? need.device - need.managed_window : 0);
  }

  // Of a rank with the fewest. The wrap planes must not reach round to themselves, and a seam must
  // be whole a slab before the next rank's is needed.
  [[nodiscard]] int planes_between_ends(const Sweep& sweep) const {
    return problem_.grid.cells.z / ranks_ - sweep.lean(problem_) -
           2 * problem_.step.ghosts_for(sweep.depth) - sweep.most_delay(problem_.step, sweep.depth);
  }

  // The device takes what its window leaves, and the disk the least that then fits the host.
  [[nodiscard]] Sweep with_homes(Sweep sweep) const {
    if (reach_ == Reach::host || !sweep.store.window_is_copy) return sweep;
    const Index plane = problem_.persistent_plane_bytes(), movable = model_.most_movable(sweep);
    const Index room = budgets_.are_one ? 0 : budgets_.device - model_.footprint(sweep).device;
    sweep.homes.on_device = static_cast<int>(std::clamp<Index>(room / plane, 0, movable));
    if (reach_ == Reach::device || fits_host(model_.footprint(sweep))) return sweep;
    // With all of them there, the disk has as many buffers as it ever needs.
    const int most = sweep.homes.on_disk = static_cast<int>(movable) - sweep.homes.on_device;
    const Index spare = budgets_.host - host_need(model_.footprint(sweep));
    sweep.homes.on_disk -= static_cast<int>(std::clamp<Index>(spare / plane, 0, most));
    return sweep;
  }

  [[nodiscard]] std::vector<Sweep> kinds(const StoreTraits& store) const {
    std::vector<Sweep> all{{.store = store}};
    if (store.window_is_copy && ranks_ == 1 && problem_.periodic[2])
      all.push_back({.store = store, .wraps = true});
    // Observers could not find the sparse items of the planes that cross a periodic end.
    if (store.window_is_copy && ranks_ > 1 &&
        (!problem_.periodic[2] || problem_.sparse_bytes(problem_.grid.cells.z) == 0))
      all.push_back({.store = store, .wraps = true, .has_seams = true});
    for (Sweep kind : fused_steps_ > 1 ? all : std::vector<Sweep>{}) {
      kind.fused_steps = fused_steps_;
      all.push_back(kind);
    }
    if (options_.wraps) all = {all.back()};
    if (!may_stream_sparse(store)) return all;
    for (Sweep kind : std::vector(all)) {
      kind.streams_sparse = true;
      all.push_back(kind);
    }
    return all;
  }

  // Small lists are better left on the device than sent in every pass.
  [[nodiscard]] bool may_stream_sparse(const StoreTraits& store) const {
    return store.window_is_copy &&
           problem_.sparse_bytes(model_.stored_planes({store})) > budgets_.device / 32;
  }

  [[nodiscard]] std::vector<int> depths(const Sweep& kind) const {
    if (options_.depth) return {*options_.depth};
    const int period = kind.period(problem_.step);
    const Index deepest = reach_ == Reach::disk
                              ? deepest_spilled
                              : (kind.store.has_window ? deepest_windowed : deepest_resident);
    const auto most = static_cast<int>(std::min({deepest, problem_.longest_pass, options_.steps}));
    std::vector<int> all;
    for (int depth = period; depth < most; depth += period * (1 + depth / (12 * period))) {
      all.push_back(depth);
    }
    // An interval's length is a power of two, and is cut into equal passes.
    if (problem_.cfl) {
      std::erase_if(all, [](unsigned depth) { return !std::has_single_bit(depth); });
    }
    const int unfused_period = period / kind.fused_steps;
    all.push_back(round_up(std::max(most, 1), unfused_period));
    // Alone, a resident rank has no exchange to spread over several steps.
    if (!kind.store.has_window && ranks_ == 1) all.resize(1);
    return all;
  }

  // A geometric series, and the largest slab that fits.
  [[nodiscard]] std::set<int> slabs(Sweep sweep) const {
    const int planes = model_.stored_planes(sweep);
    const int thickest = sweep.has_seams ? planes_between_ends(sweep) : planes;
    if (options_.slab) {
      const int slab = std::min(*options_.slab, planes);
      return slab <= thickest ? std::set{slab} : std::set<int>{};
    }
    const int most = sweep.store.has_window ? thickest : thickest_resident_slab(planes);
    int fitting = 1;
    for (int stride = 1 << 24; stride > 0; stride /= 2) {
      sweep.slab = fitting + stride;
      if (sweep.slab <= most && fits(model_.footprint(with_lead(sweep)))) fitting = sweep.slab;
    }
    std::set<int> all{fitting, most};
    for (int slab = std::max(1, planes / 2048); slab < most; slab += 1 + slab / 4) all.insert(slab);
    return all;
  }

  [[nodiscard]] int thickest_resident_slab(int planes) const {
    const Index plane_bytes = problem_.plane_bytes(FieldKind::scratch);
    return planes * plane_bytes <= trifling_bytes ? planes : divide_up(planes, 4);
  }

  [[nodiscard]] Sweep with_lead(Sweep sweep) const {
    if (sweep.store.longest_lead == 1) return sweep;
    const double slabs = std::ceil(lead_margin * model_.transfer_ratio(sweep));
    sweep.lead = static_cast<int>(std::clamp<double>(slabs, 1, sweep.store.longest_lead));
    while (sweep.lead > 1 && !fits(model_.footprint(sweep))) --sweep.lead;
    return sweep;
  }

  Reach reach_;
  const Problem& problem_;
  PlanOptions options_;
  Budgets budgets_;
  int ranks_, fused_steps_;
  CostModel model_;
};

// Candidates are in order of depth and then slab, so the first that is fast enough needs least.
std::optional<Candidate> best_of(const std::vector<Candidate>& candidates,
                                 const std::function<bool(const Footprint&)>& fits) {
  double least = INFINITY;
  for (const Candidate& c : candidates) {
    if (fits(c.need)) least = std::min(least, c.seconds);
  }
  for (const Candidate& c : candidates) {
    if (fits(c.need) && c.seconds <= least * as_fast) return c;
  }
  return {};
}

}  // namespace

Plan make_plan(const Problem& problem, const PlanOptions& options, const Budgets& budgets,
               int ranks, const Rates& rates) {
  const auto best_within = [&](Reach reach, const StoreTraits& store) {
    const Search search(problem, options, budgets, ranks, rates, reach);
    return best_of(search.candidates(store), std::bind_front(&Search::fits, &search));
  };
  const std::vector<StoreTraits> stores = stores_to_try(options.store, options.prefetch);
  std::optional<Candidate> best;
  for (const StoreTraits& store : stores) {
    // A mode that the user has named keeps all planes on the host, if that has room.
    if (!best && (options.store || !store.window_is_copy)) best = best_within(Reach::host, store);
    if (!best && store.window_is_copy) best = best_within(Reach::device, store);
  }
  const Reach furthest = options.may_spill ? Reach::disk : Reach::device;
  if (options.may_spill && stores.back().window_is_copy &&
      (!best || best->sweep.homes.on_device > 0)) {
    // A state that only just fits leaves too small a window, so a few planes are better spilled.
    const auto spilled = best_within(Reach::disk, stores.back());
    if (!best || (spilled && spilled->seconds * worth_a_disk < best->seconds)) best = spilled;
  }
  if (!best) throw Search(problem, options, budgets, ranks, rates, furthest).refusal(stores.back());

  Plan plan{best->sweep,
            best->need,
            best->seconds,
            best->seconds,
            CostModel(problem, ranks, rates).repeated_work(best->sweep),
            ranks};
  if (!plan.sweep.store.has_window) return plan;

  // What the run would do with no window, and with no limit on its memory.
  const Search unbound(problem, {.steps = options.steps}, budgets, ranks, rates);
  std::vector<Candidate> others = unbound.candidates(StoreTraits{});
  plan.resident_seconds_per_step = std::ranges::min(others, {}, &Candidate::seconds).seconds;
  if (plan.hides_transfers() || options.slab || options.depth || plan.footprint.disk > 0)
    return plan;
  const auto hides_transfers = [&](const Candidate& other) {
    return other.seconds * Plan::hidden_share <= plan.resident_seconds_per_step;
  };
  const std::vector<Candidate> windowed = unbound.candidates(plan.sweep.store);
  plan.is_cut_short =
      plan.sweep.depth >= options.steps && std::ranges::none_of(windowed, hides_transfers);
  std::ranges::copy(windowed, std::back_inserter(others));
  for (const Candidate& other : others) {
    // The device must also hold what the host cannot.
    const Index device = other.need.device + std::max<Index>(other.need.host - budgets.host, 0);
    if (hides_transfers(other) && device > budgets.device)
      plan.better_budget = std::min(device, plan.better_budget.value_or(never));
  }
  return plan;
}

}  // namespace spillway
