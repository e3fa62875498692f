#pragma once

#include "pursuit/coder.hpp"

namespace julesz {

/// A code with what it wins against the bars.
struct Candidate {
  Code code;
  std::int64_t wins = 0;
  double gain = 0;  ///< In bits on the whole sample, less the model's.
};

/// The patches that clusters are learned from, in a random order. The first of them are the screen, on which every
/// candidate is tried. Each patch has a bar: the length that a code must beat to win it.
class Sample {
 public:
  static constexpr int kScreen = 4096;

  /// What the search reads on the host of the patches that one of the fixed dictionaries leaves.
  struct View {
    SharedDictionary dictionary;
    Counted counted;
    std::vector<Fit> fits;
    std::vector<int> seeds;  ///< The patches of the screen that it can code.
    std::vector<std::int16_t> screen_counts;
  };

  /// How many of `total` patches to sample, and the memory that this takes.
  static int size_for(const Bands& bands, int dimensions, std::int64_t total);
  static MemoryPlan plan(const Bands& bands, int size, int candidates, int clusters);

  Sample(const Coder& coder, const Rows& rows);

  [[nodiscard]] const Bands& bands() const { return coder_.bands(); }
  [[nodiscard]] int size() const { return patches_.count; }
  [[nodiscard]] int screen_size() const { return smaller(size(), kScreen); }
  /// The texture's, and then each family's.
  [[nodiscard]] std::span<const View> views() const { return views_; }
  /// The terms of the screen's key frames.
  [[nodiscard]] std::vector<std::int16_t> screen_terms() const;

  void set_bars(std::span<const int> bars);

  /// Refits codes that have one dictionary to their wins among the first `count` patches, once for each of `slacks`:
  /// the bits by which a patch may then miss its bar. A code that wins nothing stays as it is.
  std::vector<Candidate> refit(std::vector<Code> codes, int count, std::span<const double> slacks);

  /// The code for those of `patches` that the dictionary can code, if there are any.
  std::optional<Code> fit(const SharedDictionary& dictionary, int count, std::span<const int> patches);

  /// Of the first `count` patches.
  std::vector<int> lengths(const Code& code, int count);

 private:
  BinCounts counts_for(const SharedDictionary& dictionary, int count);
  std::vector<std::int64_t> tally(std::span<const Code> codes, int count, const Buffer<int>& bars, double slack);
  void refit_to(Code& code, std::span<const std::int64_t> totals, int count) const;

  const Coder& coder_;
  Scheduler& scheduler_;
  Transformed patches_;
  std::vector<View> views_;
  View last_subspace_;
  Buffer<int> bars_;
};

}  // namespace julesz
