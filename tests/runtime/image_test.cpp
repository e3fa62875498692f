#include "julesz/image.hpp"

#include <gmock/gmock.h>

#include "julesz/errors.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Image, CountsBytesBeyond32Bits) {
  const ImageView view{.size = {65536, 65536}, .format = {.channels = 4, .bits = 16}};
  EXPECT_EQ(view.bytes(), 34'359'738'368);
}

TEST(Image, RefusesImpossibleShapes) {
  EXPECT_THROW(Image({0, 4}, {}), InvalidArgument);
  EXPECT_THROW(Image({-4, -4}, {}), InvalidArgument);
  EXPECT_THROW(Image({1 << 30, 1 << 30}, {}), InvalidArgument);
  EXPECT_THROW(Image({4, 4}, {.channels = 5}), InvalidArgument);
  EXPECT_THROW(Image({4, 4}, {.bits = 12}), InvalidArgument);
}

TEST(Image, AViewWithoutPixelsIsRefusedByItsRole) {
  EXPECT_THAT([] { validate({.size = {4, 4}}, "mask"); }, ThrowsMessage<InvalidArgument>(HasSubstr("the mask")));
}

TEST(HostMemory, DescribesBytesInBinaryUnits) {
  EXPECT_EQ(describe_bytes(1023), "1023 bytes");
  EXPECT_EQ(describe_bytes(1024), "1.0 KiB");
  EXPECT_EQ(describe_bytes(1'610'612'736), "1.5 GiB");
  EXPECT_EQ(describe_bytes(INT64_MAX), "8.0 EiB");
}

TEST(HostMemory, SomeOfTheInstalledMemoryIsAvailable) {
  EXPECT_GT(available_host_memory(), 0);
  EXPECT_LE(available_host_memory(), installed_host_memory());
}

}  // namespace
}  // namespace julesz
