#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>
#include <random>

#include "apps/process.hpp"
#include "io/folder_test.hpp"
#include "julesz/image_io.hpp"
#include "julesz/npy.hpp"

namespace julesz::testing {
namespace {

/// Noise whose upper half lies at disparity 2, and whose lower half at 5.
class Stereo : public FolderTest {
 protected:
  static constexpr int kSide = 40;
  static constexpr int kUpper = 10 * kSide + 20;
  static constexpr int kLower = 30 * kSide + 20;

  void SetUp() override {
    FolderTest::SetUp();
    std::string left(std::size_t{kSide} * kSide + 5, '\0');
    std::ranges::generate(left, std::mt19937());
    put("left.pgm", "P5 40 40 255\n" + left.substr(0, 1600));
    put("right.pgm", "P5 40 40 255\n" + left.substr(2, 800) + left.substr(805, 800));
  }

  static Outcome stereo(Arguments arguments, const char* right = "right.pgm") {
    arguments.insert(arguments.begin(), {"stereo", "left.pgm", right, "--device", "cpu"});
    return run(arguments);
  }
};

TEST_F(Stereo, EachFormatHoldsTheDisparitiesTheRightWayUp) {
  const Outcome outcome = stereo({"-o", "d.npy", "--labels", "9", "--min-disparity", "-1", "--json", "--picture",
                                  "c.png", "--occlusions", "o.png"});
  EXPECT_EQ(nlohmann::json::parse(outcome.out)["method"], "trws");
  const Array<float> array = read_npy<float>("d.npy");
  EXPECT_NEAR(array.values[kUpper], 2, 0.05);
  EXPECT_NEAR(array.values[kLower], 5, 0.05);
  EXPECT_EQ(read_image("c.png").format().channels, 3);
  const Image mask = read_image("o.png");
  EXPECT_EQ(static_cast<const std::uint8_t*>(mask.view().pixels)[kLower], 0);
  EXPECT_EQ(static_cast<const std::uint8_t*>(mask.view().pixels)[kLower - 20], 255);

  ASSERT_EQ(stereo({"-o", "d.png"}).status, 0);
  const Image png = read_image("d.png");
  EXPECT_NEAR(static_cast<const std::uint16_t*>(png.view().pixels)[kLower], 5 * 256, 12);

  ASSERT_EQ(stereo({"-o", "d.pfm"}).status, 0);
  const std::string pfm = contents("d.pfm");
  ASSERT_TRUE(pfm.starts_with("Pf\n40 40\n-1.0\n") && pfm.size() == 14 + 6400);
  float near_the_bottom = 0;
  std::memcpy(&near_the_bottom, &pfm[14 + 4 * kUpper], 4);
  EXPECT_NEAR(near_the_bottom, 5, 0.05);
}

TEST_F(Stereo, BadRequestsWriteNothing) {
  put("small.pgm", "P5 1 1 255\nx");
  expect_failure(stereo({"-o", "d.pfm"}, "small.pgm"), 2, "40x40 and the right 1x1");
  expect_failure(stereo({"-o", "d.jpg"}), 2, ".pfm, .npy or .png");
  expect_failure(stereo({"-o", "d.png", "--labels", "300"}), 2, "do not fit in 16 bits");
  expect_failure(stereo({"-o", "d.pfm", "--labels", "0"}), 2, "--labels");
  expect_failure(stereo({"-o", "d.pfm", "--min-disparity", "40"}), 2, "no label matches");
  expect_failure(stereo({"-o", "d.png", "--picture", "d.png"}), 2, "the same file");
  expect_failure(stereo({"-o", "d.pfm", "--occlusions", "left.pgm"}), 2, "left.pgm");
  EXPECT_THAT(files(), ::testing::ElementsAre("left.pgm", "right.pgm", "small.pgm"));
}

}  // namespace
}  // namespace julesz::testing
