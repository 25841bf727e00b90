#include "sim/comm/partition.hpp"

namespace spillway {

PlaneRange Partition::owned(int rank) const {
  if (rank >= ranks) return {planes, planes};
  const int share = planes / ranks, larger = planes % ranks;
  const int begin = rank * share + std::min(rank, larger);
  const int end = begin + share + (rank < larger ? 1 : 0);
  return {rank == 0 ? 0 : begin + lean, rank == ranks - 1 ? end : end + lean};
}

int Partition::owner(int z) const {
  const int share = planes / ranks, larger = planes % ranks;
  z = std::max(z - lean, 0);
  const int in_larger = larger * (share + 1);
  return z < in_larger ? z / (share + 1) : larger + (z - in_larger) / share;
}

PlaneRange Partition::stored(int rank, int ghosts) const {
  const PlaneRange own = owned(rank);
  if (own.empty()) return own;
  return periodic ? own.widened(ghosts) : own.widened(ghosts).within({0, planes});
}

std::vector<Route> Partition::routes(int rank, Side side, int ghosts) const {
  std::vector<Route> found;
  for (int to = 0; to < ranks; ++to) {
    const PlaneRange own = owned(to), all = stored(to, ghosts);
    const PlaneRange wanted =
        side == Side::low ? PlaneRange{all.begin, own.begin} : PlaneRange{own.end, all.end};
    for (int z = wanted.begin; z < wanted.end;) {
      const int first = wrap(z, planes), from = owner(first);
      const int count = std::min(wanted.end - z, owned(from).end - first);
      if (from == rank || to == rank) found.push_back({from, to, {first, first + count}, z});
      z += count;
    }
  }
  return found;
}

}  // namespace spillway
