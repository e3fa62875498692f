// Random grid models, and answers for them by enumeration.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "julesz/grid_model.hpp"

namespace julesz::testing {

template <class Cost>
struct TestModel {
  Size size;
  int labels = 0;
  std::vector<Cost> unary;
  std::vector<Cost> pairwise;
  std::array<std::vector<Cost>, 4> weights;  ///< Right, down, down and right, down and left.

  [[nodiscard]] GridModel<Cost> view() const {
    return {size, labels, unary, pairwise, weights[0], weights[1], weights[2], weights[3]};
  }

  [[nodiscard]] double energy(const std::vector<std::int32_t>& labelling) const {
    const auto real = [](Cost cost) { return cost == kForbidden<Cost> ? HUGE_VAL : cost; };
    const auto [width, height] = size;
    double total = 0;
    const auto add_edge = [&](int kind, int index, int first, int second) {
      const double weight = weights[kind].empty() ? static_cast<double>(kind < 2) : weights[kind][index];
      if (weight != 0) total += weight * real(pairwise[labelling[first] * labels + labelling[second]]);
    };
    for (int y = 0; y < height; ++y) {
      for (int x = 0; x < width; ++x) {
        const int site = y * width + x;
        total += real(unary[site * labels + labelling[site]]);
        if (x + 1 < width) add_edge(0, site - y, site, site + 1);
        if (y + 1 < height) add_edge(1, site, site, site + width);
        if (x + 1 < width && y + 1 < height) {
          add_edge(2, site - y, site, site + width + 1);
          add_edge(3, site - y, site + 1, site + width);
        }
      }
    }
    return total;
  }
};

/// Uniform from `low` to `high`, and whole only if `Cost` is.
template <class Cost>
std::vector<Cost> random_costs(std::mt19937& random, std::int64_t count, double low, double high) {
  std::vector<Cost> costs(count);
  for (Cost& cost : costs) {
    const double value = low + (high - low) * std::ldexp(random(), -32);
    cost = static_cast<Cost>(std::is_integral_v<Cost> ? std::round(value) : value);
  }
  return costs;
}

/// Unary costs up to `most_unary`, and weights up to 3.
template <class Cost>
TestModel<Cost> random_model(unsigned seed, Size size, std::vector<Cost> pairwise, double most_unary = 20,
                             int neighbours = 4) {
  std::mt19937 random(seed);
  const auto labels = static_cast<int>(std::lround(std::sqrt(pairwise.size())));
  TestModel<Cost> model{size, labels, random_costs<Cost>(random, size.area() * labels, 0, most_unary),
                        std::move(pairwise)};
  for (int kind = 0; kind < neighbours / 2; ++kind) {
    const Size edges{size.width - (kind == 1 ? 0 : 1), size.height - (kind == 0 ? 0 : 1)};
    model.weights[kind] = random_costs<Cost>(random, edges.area(), 0, 3);
  }
  return model;
}

struct Enumerated {
  double least_energy = HUGE_VAL;
  double log_z = 0;
  std::vector<double> marginals;
};

template <class Cost>
Enumerated enumerate(const TestModel<Cost>& model, double temperature = 1) {
  const auto for_each_labelling = [&](const auto& visit) {
    std::vector<std::int32_t> labels(model.size.area());
    for (auto digit = labels.begin(); digit != labels.end();) {
      visit(labels, model.energy(labels));
      for (digit = labels.begin(); digit != labels.end() && ++*digit == model.labels; ++digit) *digit = 0;
    }
  };
  Enumerated exact{.marginals = std::vector<double>(model.unary.size())};
  for_each_labelling([&](const auto&, double energy) { exact.least_energy = std::min(exact.least_energy, energy); });
  double total = 0;
  for_each_labelling([&](const auto& labels, double energy) {
    const double weight = std::exp((exact.least_energy - energy) / temperature);
    total += weight;
    for (std::size_t site = 0; site < labels.size(); ++site)
      exact.marginals[site * model.labels + labels[site]] += weight;
  });
  for (double& marginal : exact.marginals) marginal /= total;
  exact.log_z = std::log(total) - exact.least_energy / temperature;
  return exact;
}

}  // namespace julesz::testing
