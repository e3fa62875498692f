#pragma once

#include <algorithm>
#include <vector>

namespace julesz {

/// First in, first out. Unlike std::queue it can add a site or not without a branch.
class SiteQueue {
 public:
  /// How many calls of `push_if` may follow `make_room`.
  static constexpr std::size_t kRoom = 8;

  [[nodiscard]] bool empty() const { return head_ == tail_; }
  int pop() { return ring_[head_++ & mask_]; }

  void make_room() {
    if (tail_ - head_ + kRoom > mask_) [[unlikely]]
      enlarge();
  }

  void push_if(bool wanted, int site) {
    ring_[tail_ & mask_] = site;
    tail_ += static_cast<std::size_t>(wanted);
  }

 private:
  [[gnu::noinline]] void enlarge() {
    std::ranges::rotate(ring_, ring_.begin() + static_cast<std::ptrdiff_t>(head_ & mask_));
    ring_.resize(2 * ring_.size());
    mask_ = ring_.size() - 1;
    tail_ -= head_;
    head_ = 0;
  }

  std::vector<int> ring_ = std::vector<int>(2 * kRoom);
  std::size_t mask_ = ring_.size() - 1;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
};

}  // namespace julesz
