// Disjoint sets that also know whether they join both ends of a sample, or wind round it.
#pragma once

#include <unordered_map>
#include <vector>

#include "kernels/common/hd.hpp"

namespace spillway {

class Clusters {
 public:
  enum Mark : std::uint8_t { at_low_end = 1, at_high_end = 2, winds = 4 };

  // A node's set, and how many periods of the sample the node lies beyond that set's root.
  struct Place {
    Index root;
    std::int32_t turns;
  };

  explicit Clusters(Index nodes = 0) { grow(nodes); }

  [[nodiscard]] Index size() const { return std::ssize(nodes_); }
  void grow(Index nodes) {
    while (size() < nodes) nodes_.push_back({size()});
  }

  Place find(Index node) {
    std::int32_t turns = 0;
    while (nodes_[node].parent != node) {
      Node& here = nodes_[node];
      here.turns += nodes_[here.parent].turns;
      here.parent = nodes_[here.parent].parent;
      turns += here.turns;
      node = here.parent;
    }
    return {node, turns};
  }

  // Node `b` lies `turns` periods beyond node `a`.
  void join(Index a, Index b, std::int32_t turns = 0) {
    Place low = find(a), high = find(b);
    std::int32_t apart = low.turns + turns - high.turns;
    if (low.root == high.root) {
      if (apart != 0) nodes_[low.root].marks |= winds;
      return;
    }
    if (low.root > high.root) std::swap(low, high), apart = -apart;
    nodes_[high.root].parent = low.root;
    nodes_[high.root].turns = apart;
    nodes_[low.root].marks |= nodes_[high.root].marks;
  }

  void mark(Index node, std::uint8_t marks) { nodes_[find(node).root].marks |= marks; }
  std::uint8_t marks(Index node) { return nodes_[find(node).root].marks; }

 private:
  struct Node {
    Index parent;
    std::int32_t turns = 0;  // Beyond the parent; 0 at a root.
    std::uint8_t marks = 0;
  };

  std::vector<Node> nodes_;
};

// Clusters of nodes that have scattered names, as those gathered from all ranks do.
class NamedClusters : public Clusters {
 public:
  // A name that is new gets a node of its own.
  Index node(Index name) {
    const Index found = numbers_.emplace(name, size()).first->second;
    grow(found + 1);
    return found;
  }

 private:
  std::unordered_map<Index, Index> numbers_;
};

}  // namespace spillway
