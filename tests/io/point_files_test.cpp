#include "julesz/point_files.hpp"

#include <gmock/gmock.h>

#include "io/folder_test.hpp"
#include "io/npy_files.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::testing {
namespace {

namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class PointsInFiles : public FolderTest {
 protected:
  static ImageList list(const fs::path& input, const fs::path& excluded = {}) {
    return list_images({&input, 1}, excluded);
  }

  std::vector<float> read(const PointFiles& files, const std::vector<std::int64_t>& indices) {
    return read_points(context_, files.points, indices);
  }

  static void expect_refusal(const std::function<void()>& action, const std::string& cause) {
    EXPECT_THAT(action, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  }

  Context context_{{.device = "cpu"}};
};

TEST_F(PointsInFiles, AFolderGivesItsImagesOnceAndInTheOrderThatPeopleCount) {
  for (const char* folder : {"in/sub", "in/.git", "in/out", "in/saved"}) fs::create_directories(folder);
  for (const char* name : {"f10.png", "F2.JPG", "f001.png", "._f3.png", "notes.txt", "sub/a.tif", ".git/b.png",
                           "out/centres.png", "saved/centres.png"}) {
    put(fs::path("in") / name, "");
  }
  put("in/saved/model.json", R"({"format": "julesz-clusters"})");
  fs::create_directory_symlink("..", "in/sub/loop");
  EXPECT_THAT(list("in", "in/out").paths, ElementsAre("in/f001.png", "in/F2.JPG", "in/f10.png", "in/sub/a.tif"));
  expect_refusal([] { list("missing"); }, "'missing'");
}

TEST_F(PointsInFiles, BrokenAndSmallImagesAreCountedAndTheRestGoOn) {
  put("a.pgm", "P5 3 2 255\nabcdef");
  put("b.pgm", "P5 3 2 255\nab");
  put("c.ppm", "P6 1 1 255\nrgb");
  put("d.pgm", "P5 2 2 255\nwxyz");
  for (const std::int64_t memory : {0, 1000}) {
    const PointFiles files = open_images(context_, list("."), {.shape = {.side = 2, .channels = 0}, .memory = memory});
    ASSERT_EQ(files.broken.size(), 1U);
    EXPECT_THAT(files.broken[0].error, HasSubstr("b.pgm"));
    EXPECT_EQ(files.too_small, 1);
    EXPECT_EQ(files.decodes_on_demand, memory == 0);
    EXPECT_THAT(read(files, {2, 1}), ElementsAre('w', 'x', 'y', 'z', 'b', 'c', 'e', 'f'));
  }
  expect_refusal([&] { open_images(context_, list("."), {.shape = {.side = 3}}); }, "no image holds a patch of 3x3");
  expect_refusal([&] { open_images(context_, list("."), {.shape = {.side = 1, .frames = 2}}); }, "one size");
}

TEST_F(PointsInFiles, AFloatImageCountsAsBroken) {
  const float height = 0.5F;
  write_image("a.exr", {&height, {1, 1}, {.bits = 32}});
  put("b.pgm", "P5 1 1 255\nb");
  const PointFiles files = open_images(context_, list("."), {.shape = {.side = 1}});
  ASSERT_EQ(files.broken.size(), 1U);
  EXPECT_THAT(files.broken[0].error, HasSubstr("a.exr' has floating-point samples"));
  EXPECT_EQ(files.paths.size(), 1U);
  const ImageView floats{&height, {1, 1}, {.bits = 32}};
  expect_refusal([&] { count_of(ImagePatches::of({&floats, 1}, {.side = 1})); }, "floating-point");
}

TEST_F(PointsInFiles, AnImageThatChangesBetweenPassesIsRefused) {
  put("a.pgm", "P5 2 2 255\nabcd");
  const PointFiles files = open_images(context_, list("a.pgm"), {.shape = {.side = 2}, .memory = 0});
  put("a.pgm", "P5 1 1 255\na");
  expect_refusal([&] { read(files, {0}); }, "'a.pgm': it changed");
}

TEST_F(PointsInFiles, EveryKindOfMatrixGivesTheSameRowsHeldOrStreamed) {
  const std::string arrays[] = {
      file_of("|u1", "(2, 3)", "\1\2\3\4\5\6"),
      file_of("|u1", "(2, 3)", "\1\4\2\5\3\6", true),
      file_of("<f4", "(2, 3)", raw_bytes<float>({1, 2, 3, 4, 5, 6})),
      file_of("<f8", "(2, 1, 3)", raw_bytes<double>({1, 4, 2, 5, 3, 6}), true),
      file_of("<f2", "(2, 3)", raw_bytes<std::uint16_t>({0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600})),
      file_of(">i2", "(2, 3)", raw_bytes<std::uint16_t>({0x100, 0x200, 0x300, 0x400, 0x500, 0x600})),
      file_of("<i8", "(2, 3)", raw_bytes<std::int64_t>({1, 2, 3, 4, 5, 6}))};
  for (const std::string& array : arrays) {
    put("a.npy", array);
    for (const std::int64_t memory : {0, 1000}) {
      EXPECT_THAT(read(open_matrix(context_, "a.npy", memory), {1, 0}), ElementsAre(4, 5, 6, 1, 2, 3)) << array;
    }
  }
}

TEST_F(PointsInFiles, ValuesFarFromZeroAreCentredOrRefused) {
  constexpr std::int64_t kNanoseconds = 1'700'000'000'000'000'000;
  const std::string arrays[] = {
      file_of("<f8", "(3, 2)", raw_bytes<double>({1, 1.7e9 - 1, 2, 1.7e9, 3, 1.7e9 + 2})),
      file_of("<i4", "(3, 2)", raw_bytes<std::int32_t>({1, 1'699'999'999, 2, 1'700'000'000, 3, 1'700'000'002})),
      file_of("<i8", "(3, 2)", raw_bytes<std::int64_t>({1, 2, 3, kNanoseconds - 1, kNanoseconds, kNanoseconds + 2}),
              true)};
  for (const std::string& array : arrays) {
    put("a.npy", array);
    for (const std::int64_t memory : {0, 1000}) {
      EXPECT_THAT(read(open_matrix(context_, "a.npy", memory, Centring::kEachColumn), {0, 2}),
                  ElementsAre(1, -1, 3, 2));
    }
    expect_refusal([&] { open_matrix(context_, "a.npy"); }, "column 1 varies by only 3 about 1.7e+");
    expect_refusal([&] { open_matrix(context_, "a.npy", {}, Centring::kAllAlike); }, "subtract each column's mean");
  }
}

TEST_F(PointsInFiles, DoublesBeyondTheRangeOfFloatsAreRefusedForWhatTheyAre) {
  put("a.npy", file_of("<f8", "(2, 2)", raw_bytes<double>({1, 2, 1e300, 4})));
  expect_refusal([&] { open_matrix(context_, "a.npy"); }, "row 1, column 0 is 1e+300, which overflows float32");
  put("a.npy", file_of("<f8", "(2, 1)", raw_bytes<double>({1e-60, 3e-60})));
  expect_refusal([&] { open_matrix(context_, "a.npy"); }, "scale the values up");
}

TEST_F(PointsInFiles, AStackOfPatchesHasAShapeAndAVectorIsRefused) {
  put("a.npy", file_of("|u1", "(1, 2, 2, 3)", std::string(12, 'x')));
  EXPECT_EQ(open_matrix(context_, "a.npy").shape, (PatchShape{.side = 2, .channels = 3}));
  put("a.npy", file_of("|u1", "(3,)", "abc"));
  expect_refusal([&] { open_matrix(context_, "a.npy"); }, "is not N x d");
  put("a.npy", file_of("|u1", "(0, 3)", ""));
  expect_refusal([&] { open_matrix(context_, "a.npy"); }, "holds no values");
}

TEST_F(PointsInFiles, AMatrixThatShrinksInUseGivesAnErrorAndNoCrash) {
  put("a.npy", file_of("|u1", "(100000, 1)", std::string(100'000, 'x')));
  const PointFiles files = open_matrix(context_, "a.npy");
  const std::shared_ptr<const void> last = std::get<MatrixRows>(files.points).load(99'999, 1);
  fs::resize_file("a.npy", 0);
  EXPECT_EQ(*static_cast<const volatile char*>(last.get()), 0);
  expect_refusal(files.check_unchanged, "'a.npy': it changed");
}

}  // namespace
}  // namespace julesz::testing
