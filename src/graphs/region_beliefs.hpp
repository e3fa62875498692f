#pragma once

#include <map>
#include <vector>

#include "graphs/plaquettes.hpp"
#include "graphs/table_loops.hpp"

namespace julesz::graphs {

/// Minimises Kikuchi's free energy by the double loop of Heskes, Albers and Kappen (2003). The inner loop makes the
/// regions agree on each overlap in turn. The outer loop replaces the concave entropies by their tangents at an anchor.
/// Beliefs are costs, and a temperature of 0 gives min-marginals.
class RegionBeliefs {
 public:
  /// `start(variable, label)` gives the first anchors. Throws InvalidArgument for too many labels, or OutOfMemory.
  RegionBeliefs(const Model& model, double temperature, const std::function<double(int, int)>& start);

  /// One step of the outer loop, with so many passes of the inner. Returns the largest `movement`, in the model's
  /// units.
  double iterate(int passes);

  [[nodiscard]] Labels decode() const;
  /// These need a temperature above 0.
  [[nodiscard]] std::vector<double> marginals() const;
  [[nodiscard]] double free_energy() const;

 private:
  /// Where each entry of an outer table goes, in rows whose columns are an overlap's entries.
  struct Projection {
    int rows;
    int pitch;
    std::vector<int> columns;
    std::vector<int> cells;
  };

  struct Inner {
    std::vector<const Projection*> projections;
    std::vector<double> belief;
    std::vector<double> anchor;
    std::vector<double> sent;  ///< The sum of its messages to outer regions.
    double moved = 0;
  };

  struct Scratch {
    std::vector<double> rows;
    std::vector<double> marginals;
    std::vector<double> target;
  };

  void assign_costs();
  const Projection* projection(std::span<const int> outer, std::span<const int> inner);
  [[nodiscard]] Sweep make_sweep() const;
  void agree(int index, Scratch& scratch);

  const Model& model_;
  double temperature_;
  TableLoops loops_;
  Regions regions_;
  Sweep sweep_;
  bool has_loops_ = false;
  std::vector<std::vector<double>> costs_;
  std::vector<std::vector<double>> beliefs_;
  std::vector<Inner> inner_;
  std::map<std::vector<int>, Projection> projections_;
};

}  // namespace julesz::graphs
