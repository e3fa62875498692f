// Whole distributions on small lattices, against enumeration.
#include <map>

#include <ranges>

#include "physics/chi_squared.hpp"
#include "physics/simulation.hpp"
#include "support/enumeration.hpp"

namespace julesz {
namespace {

/// Calls `visit(labels, copies)` for one state of each set that differ only in the names of the labels other than 0.
template <class Visit>
void for_each_pattern(int states, std::vector<std::uint8_t>& labels, const Visit& visit, std::size_t site = 0,
                      int named = 1, double copies = 1) {
  if (site == labels.size()) return visit(labels, copies);
  for (int label = 0; label <= named && label < states; ++label) {
    labels[site] = label;
    const bool fresh = label == named;
    for_each_pattern(states, labels, visit, site + 1, named + fresh, fresh ? copies * (states - named) : copies);
  }
}

class JointHistogram : public testing::TestWithParam<Model> {};

TEST_P(JointHistogram, MatchesEnumerationAndNoOtherTemperature) {
  // Pearson's test needs independent samples, and this many sweeps leave no trace of the last at these temperatures.
  constexpr int kGap = 16;
  const Model& model = GetParam();
  LatticeOptions options = model.options(50, 10 * kGap, 1200 * kGap, kGap);
  options.start =
      LatticeStart::kRandom;  // With many states, clusters take hundreds of sweeps to leave the ordered one.
  const auto sites = static_cast<double>(model.size.area());
  const auto key = [&](const Observation& at) {
    return std::pair{std::llround(at.energy * sites * 1e4),
                     std::llround(at.magnetisation * sites * (options.states - 1))};
  };

  std::map<std::pair<long long, long long>, Cell> histogram;
  std::vector<std::uint8_t> labels(model.size.area());
  for_each_pattern(options.states, labels,
                   [&](const auto& state, double copies) { histogram[key(observe(options, state))].weight += copies; });
  for (const Observation& observation : simulate(options).series) {
    const auto cell = histogram.find(key(observation));
    ASSERT_TRUE(cell != histogram.end()) << "no state has " << observation.energy << ", " << observation.magnetisation;
    ++cell->second.observed;
  }

  const auto deviate = [&](double beta) {
    std::vector<Cell> cells;
    cells.reserve(histogram.size());
    for (const auto& [at, cell] : histogram) {
      cells.push_back({cell.weight * std::exp(-beta * static_cast<double>(at.first) / 1e4), cell.observed});
    }
    return chi_squared_deviate(cells);
  };
  const double wrong = std::min(deviate(model.beta * 0.97), deviate(model.beta * 1.03));
  fmt::print("{:<44} deviate {:5.2f}, and {:5.2f} with beta 3% off\n", model.name(), deviate(model.beta), wrong);
  EXPECT_LT(deviate(model.beta), kMaxDeviation);
  EXPECT_GT(wrong, kMaxDeviation);
}

INSTANTIATE_TEST_SUITE_P(Physics, JointHistogram,
                         testing::ValuesIn(with_each_sampler({
                             {kIsing, {4, 4}, kTorus, 0.28},
                             {kIsing, {3, 3}, kTorus, 0.28},
                             {kIsing, {3, 4}, kTorus, 0.28},
                             {kIsing, {5, 3}, kTorus, 0.28},
                             {kIsing, {2, 5}, kTorus, 0.28},
                             {kIsing, {6, 2}, kTorus, 0.28},
                             {kIsing, {1, 13}, kTorus, 0.6},
                             {kIsing, {14, 1}, kTorus, 0.6},
                             {kIsing, {1, 14}, kOpen, 0.6},
                             {kIsing, {4, 4}, kOpen, 0.4},
                             {kIsing, {5, 4}, kOpen, 0.4},
                             {kIsing, {4, 4}, kTorus, 0.25, 1, 0.5},
                             {kIsing, {3, 5}, kTorus, 0.25, 1, -0.5},
                             {kIsing, {4, 4}, kOpen, 0.5, 0.7, -0.3},
                             {kIsing, {4, 4}, kTorus, 0.3, -1},
                             {kIsing, {3, 5}, kTorus, 0.45, -1},
                             {kIsing, {5, 3}, kOpen, 0.5, -1, 1.5},
                             {2, {4, 4}, kTorus, 0.56},
                             {2, {3, 4}, kOpen, 0.7, 1, -0.5},
                             {3, {4, 3}, kTorus, 0.75},
                             {3, {3, 3}, kTorus, 0.75},
                             {3, {3, 4}, kOpen, 1.0},
                             {3, {2, 6}, kTorus, 0.7},
                             {3, {1, 11}, kTorus, 1.3},
                             {3, {3, 4}, kTorus, 0.6, 1, 0.5},
                             {3, {4, 3}, kTorus, 1.5, -1},
                             {4, {3, 3}, kTorus, 0.85},
                             {4, {4, 3}, kOpen, 1.1},
                             {4, {3, 3}, kOpen, 1.5, -1, 1.5},
                             {5, {3, 3}, kTorus, 0.9},
                             {5, {5, 2}, kTorus, 0.85, 1, -0.5},
                             {17, {3, 3}, kOpen, 1.8},
                             {256, {3, 3}, kTorus, 1.75},
                             {256, {3, 3}, kOpen, 2.4, 1, 0.5},
                         })),
                         name_of);

class WholeStates : public testing::TestWithParam<Model> {};

TEST_P(WholeStates, MatchEnumeration) {
  const Model& model = GetParam();
  const LatticeRun run = simulate(model.options(kMaxLattices, 23, 1, 0));
  std::vector<Cell> cells;
  for_each_state(run.options,
                 [&](auto labels) { cells.push_back({std::exp(-model.beta * total_energy(run.options, labels))}); });
  std::vector<std::uint8_t> labels(model.size.area());
  for (int lattice = 0; lattice < kMaxLattices; ++lattice) {
    read_labels(run, lattice, 0, labels);
    std::size_t state = 0;
    for (const int label : std::views::reverse(labels)) state = state * run.options.states + label;
    ++cells.at(state).observed;
  }
  fmt::print("{:<44} deviate {:5.2f}\n", model.name(), chi_squared_deviate(cells));
  EXPECT_LT(chi_squared_deviate(cells), kMaxDeviation);
}

INSTANTIATE_TEST_SUITE_P(Physics, WholeStates,
                         testing::ValuesIn(with_each_sampler({
                             {kIsing, {3, 3}, kTorus, 0.22},
                             {kIsing, {4, 2}, kTorus, 0.22},
                             {kIsing, {3, 3}, kOpen, 0.4, -1, 0.7},
                             {kIsing, {1, 1}, kTorus, 0.4, 1, -1},
                             {3, {3, 2}, kTorus, 0.6},
                             {4, {2, 2}, kOpen, 1, -1, -0.5},
                             {5, {2, 2}, kTorus, 0.7},
                             {256, {2, 1}, kOpen, 1.3},
                             {256, {1, 1}, kTorus, 2, 1, 1},
                         })),
                         name_of);

}  // namespace
}  // namespace julesz
