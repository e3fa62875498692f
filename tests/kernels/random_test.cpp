#include <gmock/gmock.h>

#include "kernels/random/draws.hpp"

namespace julesz {
namespace {

using ::testing::ElementsAre;

// The known answers that Philox's authors publish with Random123.
TEST(Philox, GivesThePublishedVectors) {
  EXPECT_THAT(philox(RandomBlock{{0, 0, 0, 0}}, 0).words, ElementsAre(0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8));
  EXPECT_THAT(philox(RandomBlock{{~0U, ~0U, ~0U, ~0U}}, ~0ULL).words,
              ElementsAre(0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd));
  EXPECT_THAT(philox(RandomBlock{{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}}, 0x299f31d0a4093822).words,
              ElementsAre(0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1));
}

TEST(Draws, LayTheCounterOutAsDocumented) {
  const Draws draws{.purpose = static_cast<Purpose>(0x9a), .step = 0x678'5555'6666, .replica = 0xbcdef0};
  EXPECT_THAT(draws.counter(0x123'1111'2222, 0x45).words, ElementsAre(0x11112222, 0x12345678, 0x55556666, 0x9abcdef0));
}

TEST(Draws, StayInsideTheirRanges) {
  EXPECT_EQ(uniform_below(0, 7), 0);
  EXPECT_EQ(uniform_below(~0U, 7), 6);
  EXPECT_GT(uniform_between(0, 2, 3), 2);
  EXPECT_LT(uniform_between(~0U, 2, 3), 3);
}

}  // namespace
}  // namespace julesz
