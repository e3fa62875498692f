// Backtracking search under arc consistency, which turns first to the variables that have failed most.
#include "graphs/domains.hpp"
#include "graphs/solvers.hpp"

namespace julesz::graphs {
namespace {

class Backtracker {
 public:
  Backtracker(const Model& model, const Labels& wanted)
      : model_(model),
        wanted_(wanted),
        domains_(model.workers(), model.counts(), model.factors()),
        failures_(model.variables(), 1) {
    // Factors that were merged may forbid more than each did alone.
    if (!domains_.propagate()) model.refuse_as_impossible();
    for (int variable = 0; variable < model.variables(); ++variable) {
      if (domains_.is_constrained(variable)) open_.push_back(variable);
    }
  }

  /// True if it fixes every constrained variable within the effort that it is allowed.
  bool search() {
    const std::int64_t most_effort = 20'000'000 + 16 * model_.table_bytes();
    for (std::int64_t failures = 0, patience = 64; domains_.effort() < most_effort;) {
      const int variable = choose_variable();
      if (variable < 0) return true;
      choices_.push_back({{variable, choose_label(variable)}, domains_.mark(), first_open_});
      domains_.fix(variable, choices_.back().taken.label);
      while (!domains_.propagate()) {
        ++failures_[domains_.emptied()];
        ++failures;
        if (choices_.empty()) model_.refuse_as_impossible();
        const ObservedLabel refuted = choices_.back().taken;
        go_back_to(choices_.size() - 1);
        domains_.remove(refuted.variable, refuted.label);
      }
      if (failures > patience && !choices_.empty()) {
        go_back_to(0);
        patience += patience / 2;
        failures = 0;
      }
    }
    return false;
  }

  /// The wanted label if it is still possible, or else the cheapest that is.
  [[nodiscard]] int choose_label(int variable) const {
    if (domains_.allows(variable, wanted_[variable])) return wanted_[variable];
    const auto unary = model_.part(model_.unary(), variable);
    int best = -1;
    for (int label = 0; label < std::ssize(unary); ++label) {
      if (domains_.allows(variable, label) && (best < 0 || unary[label] < unary[best])) best = label;
    }
    return best;
  }

 private:
  struct Choice {
    ObservedLabel taken;
    std::size_t mark;
    std::size_t first_open;
  };

  /// The fewest labels for each failure, within a window that keeps a large model's search linear. -1 if none is open.
  int choose_variable() {
    constexpr std::size_t kWindow = 512;
    while (first_open_ < open_.size() && domains_.size(open_[first_open_]) == 1) ++first_open_;
    int best = -1;
    for (const int variable : std::span(open_).subspan(first_open_, std::min(kWindow, open_.size() - first_open_))) {
      if (domains_.size(variable) == 1) continue;
      if (best < 0 || domains_.size(variable) * failures_[best] < domains_.size(best) * failures_[variable]) {
        best = variable;
      }
    }
    return best;
  }

  void go_back_to(std::size_t depth) {
    domains_.undo(choices_[depth].mark);
    first_open_ = choices_[depth].first_open;
    choices_.resize(depth);
  }

  const Model& model_;
  const Labels& wanted_;
  Domains domains_;
  std::vector<std::int64_t> failures_;
  std::vector<int> open_;
  std::size_t first_open_ = 0;
  std::vector<Choice> choices_;
};

}  // namespace

Labels make_feasible(const Model& model, Labels wanted) {
  if (!model.forbids() || model.energy(wanted) < kInfinity) return wanted;
  Backtracker backtracker(model, wanted);
  if (!backtracker.search()) return wanted;
  Labels found(wanted.size());
  for (int variable = 0; variable < model.variables(); ++variable) found[variable] = backtracker.choose_label(variable);
  return found;
}

}  // namespace julesz::graphs
