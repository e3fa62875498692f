#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/file_errors.hpp"
#include "io/write_file.hpp"
#include "julesz/errors.hpp"
#include "julesz/uai.hpp"

namespace julesz {
namespace {

/// Collects small pieces of text into large writes.
class Text {
 public:
  explicit Text(const Append& append) : append_(append) {}

  void add(std::string_view piece) {
    constexpr std::size_t kBytesPerWrite = 1 << 20;
    text_ += piece;
    if (text_.size() >= kBytesPerWrite) flush();
  }

  void flush() {
    append_(std::as_bytes(std::span(text_)));
    text_.clear();
  }

 private:
  const Append& append_;
  std::string text_;
};

void write_text(const std::filesystem::path& path, const std::function<void(Text&)>& compose) {
  const auto produce = [&](const Append& append) {
    Text text(append);
    compose(text);
    text.flush();
  };
  write_in_pieces(path, produce, nullptr);
}

/// A weight beyond the range of a double gets the exponent that it needs, rather than becoming 0 or infinite.
std::string weight_of(double cost) {
  if (std::isinf(cost) || std::isnormal(std::exp(-cost))) return fmt::format("{}", std::exp(-cost));
  const double digits = -cost / std::numbers::ln10;
  return fmt::format("{}e{:.0f}", std::pow(10, digits - std::floor(digits)), std::floor(digits));
}

bool is_conditional(const Factor& factor, int labels) {
  constexpr double kRounding = 1e-3;
  for (std::size_t row = 0; row < factor.costs.size(); row += labels) {
    double total = 0;
    for (const double cost : std::span(factor.costs).subspan(row, labels)) total += std::exp(-cost);
    if (std::abs(total - 1) > kRounding) return false;
  }
  return true;
}

bool has_one_conditional_each(const FactorGraph& graph) {
  std::vector<int> tables(graph.labels.size());
  for (const Factor& factor : graph.factors) {
    if (factor.variables.empty() || !is_conditional(factor, graph.labels[factor.variables.back()])) return false;
    ++tables[factor.variables.back()];
  }
  return std::ranges::count(tables, 1) == std::ssize(tables);
}

}  // namespace

void write_uai(const std::filesystem::path& path, const FactorGraph& graph, UaiKind kind) {
  validate(graph);
  if (kind == UaiKind::kBayes && !has_one_conditional_each(graph)) {
    throw InvalidArgument(cannot_write(path, "a BAYES model needs one conditional distribution for each variable"));
  }
  write_text(path, [&](Text& text) {
    text.add(fmt::format("{}\n{}\n{}\n{}\n", kind == UaiKind::kBayes ? "BAYES" : "MARKOV", graph.labels.size(),
                         fmt::join(graph.labels, " "), graph.factors.size()));
    for (const Factor& factor : graph.factors) {
      text.add(fmt::format("{} {}\n", factor.variables.size(), fmt::join(factor.variables, " ")));
    }
    for (const Factor& factor : graph.factors) {
      text.add(fmt::format("\n{}\n", factor.costs.size()));
      const std::size_t row = factor.variables.empty() ? 1 : graph.labels[factor.variables.back()];
      for (std::size_t written = 0; const double cost : factor.costs) {
        text.add(weight_of(cost) + (++written % row == 0 ? '\n' : ' '));
      }
    }
  });
}

void write_evidence(const std::filesystem::path& path, std::span<const ObservedLabel> evidence) {
  write_text(path, [&](Text& text) {
    text.add(std::to_string(evidence.size()));
    for (const auto [variable, label] : evidence) {
      if (variable < 0 || label < 0) throw InvalidArgument(cannot_write(path, "an observation is negative"));
      text.add(fmt::format(" {} {}", variable, label));
    }
    text.add("\n");
  });
}

}  // namespace julesz
