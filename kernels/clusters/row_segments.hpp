#pragma once

#include "kernels/common/portable.hpp"

namespace julesz {

/// The part of one row that a run of a flat array covers.
struct RowSegment {
  int row;
  int first;  ///< Its first column.
  int end;
  int offset;  ///< Where it starts in the run.
};

/// Cuts a run of a flat array at the ends of its rows: `for (RowSegments s(...); s.any(); s.next())`.
class RowSegments : public RowSegment {
 public:
  JULESZ_RULE RowSegments(std::int64_t start, int count, int columns)
      : RowSegment{static_cast<int>(start / columns), static_cast<int>(start % columns), 0, 0},
        count_(count),
        columns_(columns) {
    end = smaller(columns, first + count);
  }

  [[nodiscard]] JULESZ_RULE bool any() const { return offset < count_; }

  JULESZ_RULE void next() {
    offset += end - first;
    ++row;
    first = 0;
    end = smaller(columns_, count_ - offset);
  }

 private:
  int count_;
  int columns_;
};

}  // namespace julesz
