#pragma once

#include <span>

#include "runtime/scheduler.hpp"

namespace julesz {

/// A value for each point of a collection, kept in `host`. The device holds them all if it has room, and otherwise
/// those of one batch.
template <class T>
class PerPoint {
 public:
  PerPoint(Scheduler& scheduler, std::span<T> host) : scheduler_(scheduler), host_(host) {
    if (scheduler.try_to_hold({.shared = static_cast<std::int64_t>(host.size_bytes())})) whole_ = scheduler.share(host);
  }

  /// Calls `body` with the device's address of `count` values from `first`, to read and change.
  template <class Body>
  void update(std::int64_t first, std::int64_t count, const Body& body) {
    if (whole_.size() > 0) return body(whole_.data() + first);
    if (part_.size() < count) part_ = scheduler_.allocate<T>(count);
    scheduler_.upload<T>(part_, host_.subspan(first, count));
    body(part_.data());
    scheduler_.download(part_, host_.subspan(first, count));
  }

  /// Brings `host` up to date.
  void download() {
    if (whole_.size() > 0) scheduler_.download(whole_, host_);
  }

  /// The same for `count` values from `first`.
  void download(std::int64_t first, std::int64_t count) {
    if (whole_.size() == 0) return;
    scheduler_.download(Buffer<T>(BufferPool::Block(whole_.data() + first, {}), count), host_.subspan(first, count));
  }

 private:
  Scheduler& scheduler_;
  std::span<T> host_;
  Buffer<T> whole_;
  Buffer<T> part_;
};

}  // namespace julesz
