#include "runtime/buffer_pool.hpp"

#include <gmock/gmock.h>

#include <map>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// A device with 1000 bytes of memory.
class SmallBackend final : public Backend {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return host_->info(); }
  [[nodiscard]] std::optional<Stream> stream() const override { return std::nullopt; }
  void activate() override {}
  [[nodiscard]] std::int64_t available_memory() const override { return free_; }

  void* allocate(std::int64_t bytes) override {
    if (bytes > free_) return nullptr;
    free_ -= bytes;
    void* block = host_->allocate(bytes);
    sizes_[block] = bytes;
    return block;
  }

  void release(void* block) noexcept override {
    free_ += sizes_.extract(block).mapped();
    host_->release(block);
  }

  void zero(void* /*device*/, std::int64_t /*bytes*/) override {}
  void upload(void* /*device*/, const void* /*host*/, std::int64_t /*bytes*/) override {}
  void download(void* /*host*/, const void* /*device*/, std::int64_t /*bytes*/) override {}
  std::unique_ptr<Marker> mark() override { return nullptr; }

 private:
  std::unique_ptr<Backend> host_ = make_cpu_backend();
  std::map<void*, std::int64_t> sizes_;
  std::int64_t free_ = 1000;
};

TEST(BufferPool, ReusesAReleasedBlockOfTheSameSizeOnly) {
  SmallBackend backend;
  BufferPool pool(backend);
  BufferPool::Block block = pool.acquire(100);
  const void* first = block.get();
  block.reset();
  EXPECT_EQ(pool.idle_bytes(), 100);

  const BufferPool::Block smaller = pool.acquire(99);
  const BufferPool::Block same = pool.acquire(100);
  const BufferPool::Block another = pool.acquire(100);

  EXPECT_EQ(same.get(), first);
  EXPECT_NE(another.get(), first);
  EXPECT_EQ(pool.idle_bytes(), 0);
  EXPECT_EQ(backend.available_memory(), 701);
}

TEST(BufferPool, GivesUpIdleBlocksBeforeItFails) {
  SmallBackend backend;
  BufferPool pool(backend);
  pool.acquire(600).reset();

  const BufferPool::Block block = pool.acquire(700);

  EXPECT_EQ(backend.available_memory(), 300);
  EXPECT_THAT([&] { pool.acquire(301); }, ThrowsMessage<OutOfMemory>(HasSubstr("301 bytes")));
}

TEST(BufferPool, ReturnsEverythingWhenDestroyed) {
  SmallBackend backend;
  BufferPool(backend).acquire(100).reset();
  EXPECT_EQ(backend.available_memory(), 1000);
}

TEST(BufferPool, AnEmptyBlockIsNull) {
  SmallBackend backend;
  EXPECT_EQ(BufferPool(backend).acquire(0), nullptr);
}

}  // namespace
}  // namespace julesz
