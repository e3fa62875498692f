#include "io/clusters/mapped_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <mutex>

namespace julesz {

/// The signal handler walks these without a lock, so they are reused and never freed.
struct GuardedRange {
  GuardedRange* next = nullptr;
  std::atomic<std::byte*> begin = nullptr;  ///< Null while unused.
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> faulted = false;
};

namespace {

std::atomic<GuardedRange*> guarded_ranges = nullptr;
struct sigaction earlier_action;

void on_bus_error(int signal, siginfo_t* info, void* state) {
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  const bool is_fault = info->si_code > 0;
  for (GuardedRange* range = guarded_ranges; is_fault && range != nullptr; range = range->next) {
    std::byte* const begin = range->begin;
    if (begin == nullptr || address - reinterpret_cast<std::uintptr_t>(begin) >= range->size) continue;
    range->faulted = true;
    if (mmap(begin, range->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED) return;
  }
  if ((earlier_action.sa_flags & SA_SIGINFO) != 0) return earlier_action.sa_sigaction(signal, info, state);
  sigaction(SIGBUS, &earlier_action, nullptr);
  raise(SIGBUS);
}

GuardedRange* guard(std::span<std::byte> bytes) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (guarded_ranges == nullptr) {
    struct sigaction action{};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, &earlier_action);
  }
  GuardedRange* range = guarded_ranges;
  while (range != nullptr && range->begin != nullptr) range = range->next;
  if (range == nullptr) guarded_ranges = range = new GuardedRange{.next = guarded_ranges};
  range->faulted = false;
  range->size = bytes.size();
  range->begin = bytes.data();
  return range;
}

FileStamp stamp_of(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? FileStamp::of(status) : FileStamp{};
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path)
    : path_(path), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw InvalidArgument(cannot_read(path, std::strerror(errno)));
  stamp_ = stamp_of(descriptor_);
  void* const address = mmap(nullptr, stamp_.bytes, PROT_READ, MAP_PRIVATE, descriptor_, 0);
  if (address == MAP_FAILED) {
    const int cause = errno;
    close(descriptor_);
    if (cause == ENOMEM) throw OutOfMemory(cannot_read(path, "there is not enough address space to map it"));
    throw InvalidArgument(cannot_read(path, std::strerror(cause)));
  }
  bytes_ = {static_cast<std::byte*>(address), static_cast<std::size_t>(stamp_.bytes)};
  guard_ = guard(bytes_);
}

MappedFile::~MappedFile() {
  guard_->begin = nullptr;
  munmap(bytes_.data(), bytes_.size());
  close(descriptor_);
}

void MappedFile::check_unchanged() const {
  if (stamp_of(descriptor_) != stamp_) throw_changed(path_);
  if (guard_->faulted) throw InvalidArgument(cannot_read(path_, "reading stopped early"));
}

void MappedFile::release(std::span<const std::byte> part) const {
  // Reading one byte may have mapped as much as this around it.
  constexpr std::size_t kHugePage = 2 << 20;
  const std::size_t offset = part.data() - bytes_.data();
  const std::size_t begin = offset / kHugePage * kHugePage;
  const std::size_t end = std::min((offset + part.size() + kHugePage - 1) / kHugePage * kHugePage, bytes_.size());
  madvise(bytes_.data() + begin, end - begin, MADV_DONTNEED);
}

}  // namespace julesz
