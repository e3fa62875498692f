#include "graphs/cluster.hpp"

#include <array>
#include <numeric>

#include "graphs/tables.hpp"

namespace julesz::graphs {
namespace {

constexpr int kSmallestBlock = 256;
constexpr int kLargestBlock = 2048;
constexpr std::int64_t kEntriesPerTask = 1 << 16;

std::vector<std::int64_t> strides_in(std::span<const int> table, std::span<const int> variables,
                                     std::span<const int> counts) {
  std::vector<std::int64_t> strides;
  strides.reserve(variables.size());
  for (const int variable : variables) strides.push_back(stride_of(variable, table, counts));
  return strides;
}

/// The labels of `variables` in their labelling number `index`.
void spell(std::int64_t index, std::span<const int> variables, std::span<const int> counts, std::vector<int>& labels) {
  labels.resize(variables.size());
  for (auto position = std::ssize(variables) - 1; position >= 0; --position) {
    labels[position] = static_cast<int>(index % counts[variables[position]]);
    index /= counts[variables[position]];
  }
}

std::int64_t offset_of(const std::vector<int>& labels, const std::vector<std::int64_t>& strides) {
  return std::inner_product(labels.begin(), labels.end(), strides.begin(), std::int64_t{0});
}

}  // namespace

Cluster::Cluster(const Workers& workers, std::span<const int> counts, int variable, std::span<const int> others,
                 std::span<const TableView> tables)
    : workers_(workers), loops_(table_loops(workers)), counts_(counts), variable_(variable), labels_(counts[variable]) {
  std::size_t split = others.size();
  while (split > 0 && block_ < kSmallestBlock && block_ * counts[others[split - 1]] <= kLargestBlock) {
    block_ *= counts[others[--split]];
  }
  outer_ = others.first(split);
  inner_ = others.subspan(split);
  blocks_ = static_cast<std::int64_t>(count_entries(outer_, counts));
  pitch_ = Rows::pitch_for(block_);

  common_.resize(std::int64_t{labels_} * pitch_);
  for (const TableView& table : tables) {
    const auto is_inner = [&](int member) { return !inner_.empty() && member >= inner_[0]; };
    const auto inner_variables = std::ranges::count_if(table.scope, is_inner);
    Term term{table.entries, stride_of(variable, table.scope, counts), strides_in(table.scope, outer_, counts),
              inner_variables > 0};
    if (inner_variables < std::ssize(inner_)) term.offsets = entries_in(table.scope, inner_, counts);
    if (inner_variables + 1 < std::ssize(table.scope)) {
      terms_.push_back(std::move(term));
      continue;
    }
    for (std::int64_t label = 0; label < labels_; ++label) {
      add(term, label * term.label_stride, &common_[label * pitch_]);
    }
  }
}

void Cluster::add(const Term& term, std::int64_t start, double* row) const {
  loops_.add(term.entries + start, term.offsets.empty() ? nullptr : term.offsets.data(), block_, row);
}

void Cluster::for_each_block(const std::function<void(std::int64_t, Rows)>& use) const {
  workers_.for_each_range(blocks_, 1 + kEntriesPerTask / std::ssize(common_),
                          [&](std::int64_t begin, std::int64_t end) {
                            std::vector<double> rows(common_.size());
                            std::vector<int> outer_labels;
                            std::vector<std::int64_t> starts(terms_.size());
                            for (std::int64_t block = begin; block < end; ++block) {
                              spell(block, outer_, counts_, outer_labels);
                              for (int index = 0; const Term& term : terms_)
                                starts[index++] = offset_of(outer_labels, term.outer_strides);
                              for (std::int64_t label = 0; label < labels_; ++label) {
                                double level = 0;
                                for (int index = 0; const Term& term : terms_) {
                                  if (!term.varies_in_block)
                                    level += term.entries[starts[index] + label * term.label_stride];
                                  ++index;
                                }
                                loops_.shift(&common_[label * pitch_], level, pitch_, &rows[label * pitch_]);
                                for (int index = 0; const Term& term : terms_) {
                                  if (term.varies_in_block)
                                    add(term, starts[index] + label * term.label_stride, &rows[label * pitch_]);
                                  ++index;
                                }
                              }
                              use(block * block_, {rows.data(), labels_, pitch_});
                            }
                          });
}

void Cluster::eliminate(double temperature, double* message) const {
  for_each_block([&](std::int64_t first, Rows rows) {
    loops_.soft_min(rows, temperature);
    std::copy_n(rows.costs, block_, message + first);
  });
}

void Cluster::distribute(double temperature, const double* marginal, double* joint) const {
  for_each_block([&](std::int64_t first, Rows rows) {
    std::array<double, kLargestBlock> totals;
    std::fill(std::copy_n(marginal + first, block_, totals.begin()), totals.begin() + pitch_, 0);
    loops_.distribute(rows, temperature, totals.data());
    for (std::int64_t label = 0; label < labels_; ++label) {
      std::copy_n(rows.costs + label * pitch_, block_, joint + label * blocks_ * block_ + first);
    }
  });
}

void Cluster::project(const double* joint, TableView marginal) const {
  std::vector<int> whole = {variable_};
  whole.append_range(outer_);
  std::vector<int> kept;
  std::vector<int> summed;
  for (const int variable : whole)
    (std::ranges::binary_search(marginal.scope, variable) ? kept : summed).push_back(variable);
  const std::vector<std::int64_t> kept_strides = strides_in(whole, kept, counts_);
  const std::vector<std::int64_t> summed_strides = strides_in(whole, summed, counts_);
  const std::vector<int> offsets = entries_in(marginal.scope, inner_, counts_);
  const std::int64_t part_size = offsets.back() + 1;
  const auto parts = static_cast<std::int64_t>(count_entries(kept, counts_));
  const auto blocks_per_part = static_cast<std::int64_t>(count_entries(summed, counts_));

  // A thread owns whole parts of the marginal, so sums are in one order at any thread count.
  workers_.for_each_range(
      parts, 1 + kEntriesPerTask / (blocks_per_part * block_), [&](std::int64_t begin, std::int64_t end) {
        std::vector<double> sums;
        std::vector<int> labels;
        for (std::int64_t part = begin; part < end; ++part) {
          spell(part, kept, counts_, labels);
          const double* first = joint + offset_of(labels, kept_strides) * block_;
          sums.assign(block_, 0);
          for (std::int64_t block = 0; block < blocks_per_part; ++block) {
            spell(block, summed, counts_, labels);
            loops_.add(first + offset_of(labels, summed_strides) * block_, nullptr, block_, sums.data());
          }
          double* entries = marginal.entries + part * part_size;
          if (part_size == block_) {
            std::ranges::copy(sums, entries);
            continue;
          }
          std::fill_n(entries, part_size, 0);
          for (int entry = 0; entry < block_; ++entry) entries[offsets[entry]] += sums[entry];
        }
      });
}

}  // namespace julesz::graphs
