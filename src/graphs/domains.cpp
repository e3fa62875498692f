#include "graphs/domains.hpp"

#include <numeric>

namespace julesz::graphs {

std::vector<std::int64_t> first_labels(std::span<const int> counts) {
  std::vector<std::int64_t> first(counts.size() + 1);
  std::inclusive_scan(counts.begin(), counts.end(), first.begin() + 1, std::plus{}, std::int64_t{0});
  return first;
}

Domains::Domains(const Workers& workers, std::span<const int> counts, std::span<const Factor> factors)
    : workers_(workers),
      counts_(counts),
      factors_(factors),
      first_(first_labels(counts)),
      allowed_(first_.back(), 1),
      sizes_(counts.begin(), counts.end()),
      constraints_(counts.size()),
      is_pending_(factors.size()) {
  for (int index = 0; index < std::ssize(factors); ++index) {
    if (!std::ranges::contains(factors[index].costs, kInfinity)) continue;
    for (const int variable : factors[index].variables) constraints_[variable].push_back(index);
    pending_.push_back(index);
    is_pending_[index] = true;
  }
}

void Domains::remove(int variable, int label) {
  if (!allows(variable, label)) return;
  allowed_[first_[variable] + label] = 0;
  removed_.push_back({variable, label});
  if (--sizes_[variable] == 0) emptied_ = variable;
  for (const int index : constraints_[variable]) {
    if (!is_pending_[index]) pending_.push_back(index);
    is_pending_[index] = true;
  }
}

void Domains::fix(int variable, int label) {
  for (int other = 0; other < counts_[variable]; ++other) {
    if (other != label) remove(variable, other);
  }
}

bool Domains::propagate() {
  while (!pending_.empty()) {
    workers_.throw_if_cancelled();
    const int index = pending_.back();
    pending_.pop_back();
    if (emptied_ < 0) revise(factors_[index]);
    is_pending_[index] = false;
  }
  return emptied_ < 0;
}

void Domains::revise(const Factor& factor) {
  const auto barrier = [&](int position, int label) {
    return allows(factor.variables[position], label) ? 0 : kInfinity;
  };
  outer_sum(factor.variables, counts_, 0.0, barrier, table_);
  for (const int variable : factor.variables) {
    supported_.assign(counts_[variable], false);
    for_each_entry(std::ssize(table_), stride_of(variable, factor.variables, counts_), counts_[variable],
                   [&](std::int64_t entry, int label) {
                     if (table_[entry] + factor.costs[entry] < kInfinity) supported_[label] = true;
                   });
    for (int label = 0; label < counts_[variable]; ++label) {
      if (!supported_[label]) remove(variable, label);
    }
    effort_ += std::ssize(table_);
  }
}

void Domains::undo(std::size_t mark) {
  for (; removed_.size() > mark; removed_.pop_back()) {
    const auto [variable, label] = removed_.back();
    allowed_[first_[variable] + label] = 1;
    ++sizes_[variable];
  }
  emptied_ = -1;
}

}  // namespace julesz::graphs
