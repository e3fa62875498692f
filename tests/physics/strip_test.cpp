// Lattices whose rows cross the words that hold them, against a transfer matrix.
#include "physics/simulation.hpp"
#include "support/enumeration.hpp"

namespace julesz {
namespace {

using Matrix = std::vector<std::vector<double>>;

Matrix multiply(const Matrix& left, const Matrix& right) {
  Matrix product(left.size(), std::vector<double>(right.size()));
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (std::size_t k = 0; k < right.size(); ++k) {
      for (std::size_t j = 0; j < right.size(); ++j) product[i][j] += left[i][k] * right[k][j];
    }
  }
  return product;
}

/// Column by column. The strips here are too short for it to overflow.
double log_partition_function(const LatticeOptions& options, double beta) {
  LatticeOptions column = options;
  column.size.width = 1;
  std::vector<std::vector<std::uint8_t>> states;
  for_each_state(column, [&](auto labels) { states.emplace_back(labels.begin(), labels.end()); });

  Matrix step(states.size(), std::vector<double>(states.size()));
  Matrix product = step;
  for (std::size_t i = 0; i < states.size(); ++i) {
    for (std::size_t j = 0; j < states.size(); ++j) {
      double between = 0;
      for (int y = 0; y < options.size.height; ++y) between += bond_energy(options, states[i][y], states[j][y]);
      const double within = total_energy(column, states[j]);
      step[i][j] = std::exp(-beta * (within + between));
      // Without bonds from the last column to the first, the trace sums over both freely.
      product[i][j] = options.edges == Edges::kOpen ? std::exp(-beta * within) : step[i][j];
    }
  }
  for (int x = 1; x < options.size.width; ++x) product = multiply(product, step);
  double trace = 0;
  for (std::size_t i = 0; i < states.size(); ++i) trace += product[i][i];
  return std::log(trace);
}

class Strip : public testing::TestWithParam<Model> {};

TEST_P(Strip, MatchesTheTransferMatrix) {
  constexpr double kStep = 1e-4;
  const Model& model = GetParam();
  const LatticeRun run = simulate(model.options(40, 200, 4000));
  const auto sites = static_cast<double>(model.size.area());
  const auto per_site = [&](double shift) { return log_partition_function(run.options, model.beta + shift) / sites; };
  const double below = per_site(-kStep);
  const double above = per_site(kStep);
  const LatticeSummary summary = summarise(run).at(0);
  // One bond in the wrong place would move the energy by several times this error.
  expect_agreement(model.name() + " energy", summary.energy, (below - above) / (2 * kStep), 0.25 / sites);
  expect_agreement(model.name() + " specific heat", summary.specific_heat,
                   (below + above - 2 * per_site(0)) * std::pow(model.beta / kStep, 2), 0.02);

  // The sampler and the measurement might otherwise agree on the wrong neighbours.
  std::vector<std::uint8_t> labels(model.size.area());
  for (int lattice = 0; lattice < run.options.replicas; ++lattice) {
    read_labels(run, lattice, 0, labels);
    const Observation& last = run.series[run.series.size() - run.options.replicas + lattice];
    EXPECT_NEAR(last.energy, observe(run.options, labels).energy, 1e-12);
    EXPECT_NEAR(last.magnetisation, observe(run.options, labels).magnetisation, 1e-12);
  }
}

INSTANTIATE_TEST_SUITE_P(Physics, Strip,
                         testing::ValuesIn(with_each_sampler({
                             {kIsing, {33, 3}, kTorus, 0.4},
                             {kIsing, {34, 4}, kTorus, 0.4},
                             {kIsing, {64, 2}, kTorus, 0.4},
                             {kIsing, {65, 4}, kTorus, 0.4},
                             {kIsing, {70, 3}, kTorus, 0.4},
                             {kIsing, {129, 2}, kTorus, 0.4},
                             {kIsing, {33, 4}, kOpen, 0.5},
                             {kIsing, {64, 3}, kOpen, 0.5},
                             {kIsing, {70, 4}, kOpen, 0.5, 1, -0.2},
                             {kIsing, {67, 3}, kTorus, 0.5, -1, 0.8},
                             {3, {33, 3}, kTorus, 0.9},
                             {3, {64, 2}, kTorus, 0.9},
                             {3, {70, 3}, kOpen, 1.1},
                             {4, {34, 3}, kTorus, 1, -1, 0.6},
                             {5, {65, 2}, kTorus, 1},
                         })),
                         name_of);

}  // namespace
}  // namespace julesz
