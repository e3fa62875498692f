#include "julesz/gpu_memory.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <vector>

#include "support/device_test.hpp"

namespace julesz {
namespace {

using ::testing::ElementsAre;
using ::testing::Optional;
using NumberKind = NumberType::Kind;

template <class T>
std::shared_ptr<void> placed_on(Context& context, const std::vector<T>& values) {
  std::shared_ptr<void> memory = allocate_on_device(context, values.size() * sizeof(T));
  copy_bytes(context, memory.get(), values.data(), values.size() * sizeof(T));
  return memory;
}

/// The array begins at item `first` of `values`.
template <class To, class From>
std::optional<std::vector<To>> converted_on(Context& context, const std::vector<From>& values, NumberKind kind,
                                            const std::vector<std::int64_t>& shape,
                                            const std::vector<std::int64_t>& strides = {1}, int first = 0) {
  std::vector<To> result(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{}));
  const auto from = placed_on(context, values);
  const auto to = placed_on(context, result);
  const StridedArray array{static_cast<const From*>(from.get()) + first, {kind, 8 * sizeof(From)}, shape, strides};
  const NumberType type{std::is_integral_v<To> ? NumberKind::kSigned : NumberKind::kFloat, 8 * sizeof(To)};
  if (!convert_array(context, array, type, to.get())) return std::nullopt;
  copy_bytes(context, result.data(), to.get(), result.size() * sizeof(To));
  return result;
}

using DeviceArrays = testing::DeviceTest;

TEST_P(DeviceArrays, FollowStridesOfEitherSign) {
  const std::vector<std::int16_t> values = {0, -1, 2, -3, 4, -5, 6, -7};
  EXPECT_THAT(converted_on<float>(context(), values, NumberKind::kSigned, {2, 2, 2}, {1, -4, 2}, 4),
              Optional(ElementsAre(4, 6, 0, 2, -5, -7, -1, -3)));
}

TEST_P(DeviceArrays, WidenEveryHalf) {
  std::vector<std::uint16_t> halves(1 << 16);
  std::ranges::iota(halves, 0);
  const std::vector floats = converted_on<float>(context(), halves, NumberKind::kFloat, {1 << 16}).value();
  for (const std::uint16_t half : halves) {
    const auto expected = static_cast<float>(std::bit_cast<_Float16>(half));
    ASSERT_TRUE(std::isnan(expected) ? std::isnan(floats[half]) : floats[half] == expected) << half;
  }
}

TEST_P(DeviceArrays, RefuseValuesThatWouldChange) {
  const auto as_int = [&](double value) {
    return converted_on<std::int32_t>(context(), std::vector{value}, NumberKind::kFloat, {1});
  };
  EXPECT_THAT(as_int(INT32_MIN), Optional(ElementsAre(INT32_MIN)));
  for (const double value : {0.5, 0x1p31, std::nan("")}) EXPECT_FALSE(as_int(value)) << value;
  EXPECT_FALSE(converted_on<float>(context(), std::vector{1e39}, NumberKind::kFloat, {1}));
  EXPECT_THAT(converted_on<float>(context(), std::vector{0.1, HUGE_VAL}, NumberKind::kFloat, {2}),
              Optional(ElementsAre(0.1F, HUGE_VALF)));
}

TEST_P(DeviceArrays, AreUsedInPlaceOrCopiedOnTheDevice) {
  // Enough for a host's array to pass through the pinned slots.
  std::vector<int> values(1 << 19);
  std::ranges::iota(values, 0);
  const auto memory = placed_on(context(), values);
  const std::span array(static_cast<int*>(memory.get()), values.size());
  Scheduler& scheduler = context().scheduler();
  EXPECT_EQ(scheduler.share(array).data(), array.data());
  EXPECT_EQ(scheduler.mirror(array).data(), array.data());

  const Buffer<int> unaligned = scheduler.share(array.subspan(1));
  scheduler.zero(unaligned, 1);
  scheduler.download(unaligned, array.subspan(1));
  values[1] = 0;
  EXPECT_EQ(scheduler.download(array.data(), std::ssize(array)), values);
}

JULESZ_TEST_ON_EVERY_DEVICE(DeviceArrays);

}  // namespace
}  // namespace julesz
