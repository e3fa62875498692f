#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "apps/process.hpp"
#include "io/folder_test.hpp"
#include "julesz/image_io.hpp"
#include "julesz/npy.hpp"

namespace julesz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// A folder with two images of noise.
class Cluster : public FolderTest {
 protected:
  static constexpr int kSide = 20;

  void SetUp() override {
    FolderTest::SetUp();
    std::filesystem::create_directory("in");
    std::ranges::generate(pixels_, std::mt19937());
    put("in/2.pgm", "P5 20 20 255\n" + pixels_.substr(0, 400));
    put("in/10.pgm", "P5 20 20 255\n" + pixels_.substr(400));
  }

  static Arguments cluster(Arguments arguments, const char* input = "in", const char* output = "out") {
    arguments.insert(arguments.begin(), {"cluster", input, "-o", output, "--device", "cpu", "--json"});
    return arguments;
  }

  static nlohmann::json report_of(const Arguments& arguments) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return nlohmann::json::parse(outcome.out);
  }

  static std::map<std::string, std::string> snapshot() {
    std::map<std::string, std::string> saved;
    for (const std::string& name : files("out")) saved[name] = contents("out/" + name);
    return saved;
  }

  std::string pixels_ = std::string(800, '\0');
};

TEST_F(Cluster, LabelsAndInertiaMatchABruteForceOverTheSavedCentres) {
  put("in/3.png", "not an image");
  const Outcome outcome = run(cluster({"--k", "5", "--patch", "3", "--stride", "2"}));
  EXPECT_THAT(outcome.errors, ::testing::MatchesRegex("julesz: skipped: [^\n]+3.png[^\n]+\n"));
  const auto report = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(report["points"], 2 * 9 * 9);
  EXPECT_EQ(report["broken"], 1);
  const Array<double> centres = read_npy<double>("out/centres.npy");
  const Array<std::int32_t> labels = read_npy<std::int32_t>("out/labels.npy");
  ASSERT_THAT(centres.shape, ElementsAre(5, 9));
  ASSERT_THAT(labels.shape, ElementsAre(162));
  double inertia = 0;
  for (int point = 0; point < 162; ++point) {
    const int corner = point / 81 * 400 + point % 81 / 9 * 2 * kSide + point % 9 * 2;
    std::array<double, 5> distances{};
    for (int at = 0; at < 5 * 9; ++at) {
      const auto pixel = static_cast<std::uint8_t>(pixels_[corner + at % 9 / 3 * kSide + at % 3]);
      distances[at / 9] += std::pow(pixel - centres.values[at], 2);
    }
    EXPECT_EQ(labels.values[point], std::ranges::min_element(distances) - distances.begin());
    inertia += std::ranges::min(distances);
  }
  EXPECT_NEAR(report["inertia"].get<double>(), inertia, 1e-6 * inertia);
  EXPECT_EQ(nlohmann::json::parse(contents("out/images.json"))["images"][1]["first_label"], 81);
  EXPECT_THAT(files("out"),
              ElementsAre("centres.npy", "centres.png", "clusters.csv", "frequency.svg", "images.json", "index.html",
                          "labels.npy", "map.png", "members.png", "model.json", "spectra.csv", "spectra.svg"));
}

TEST_F(Cluster, SavedCentresBringTheirSettingsToOtherImages) {
  report_of(cluster({"--k", "6", "--patch", "4", "--stride", "1", "--contrast", "--whiten"}));
  EXPECT_EQ(nlohmann::json::parse(contents("out/model.json"))["remove_mean"], true);
  const auto report = report_of(cluster({"--centres", "out", "--map", "in/2.pgm"}, "in/10.pgm", "other"));
  EXPECT_EQ(report["points"], 17 * 17);
  EXPECT_TRUE(std::ranges::equal(read_npy<std::int32_t>("other/labels.npy").values,
                                 read_npy<std::int32_t>("out/labels.npy").values.last(17 * 17)));
  EXPECT_TRUE(contents("other/map.png") == contents("out/map.png"));
  expect_failure(run(cluster({"--centres", "out", "--patch", "5"}, "in", "third")), 2, "patches of 4x4");
  expect_failure(run(cluster({"--centres", "out"})), 2, "it is an input file");
}

TEST_F(Cluster, AMatrixGivesItsMeansAndANanItsPosition) {
  std::vector<float> values = {0, 0, 100, 50, 2, 0, 100, 54};
  write_npy<float>("a.npy", values, {4, 2});
  EXPECT_NEAR(report_of(cluster({"--k", "2"}, "a.npy"))["inertia"].get<double>(), 1 + 1 + 4 + 4, 1e-3);
  EXPECT_THAT(read_npy<float>("out/centres.npy").values,
              ::testing::AnyOf(ElementsAre(1, 0, 100, 52), ElementsAre(100, 52, 1, 0)));
  values[5] = NAN;
  write_npy<float>("a.npy", values, {4, 2});
  expect_failure(run(cluster({"--k", "2"}, "a.npy")), 2, "row 2, column 1");
}

TEST_F(Cluster, AFlatImageSuitsBothMethods) {
  put("flat.ppm", "P6 20 20 255\n" + std::string(1200, 'x'));
  const auto report = report_of(cluster({"--k", "100"}, "flat.ppm"));
  EXPECT_EQ(report["channels"], 3);
  EXPECT_EQ(report["empty_clusters"], 99);
  EXPECT_EQ(report["inertia"], 0);
  EXPECT_EQ(report_of(cluster({"--k", "2", "--grey", "--whiten", "--contrast"}, "flat.ppm"))["dimensions"], 64);
  EXPECT_EQ(report_of(cluster({"--method", "pursuit"}, "flat.ppm"))["clusters"], 0);
  EXPECT_THAT(read_npy<std::int32_t>("out/labels.npy").values, ElementsAre(-1));
}

TEST_F(Cluster, BricksTakeTheFramesInOrder) {
  EXPECT_EQ(report_of(cluster({"--k", "1", "--patch", "20", "--frames", "2"}))["points"], 1);
  EXPECT_TRUE(std::ranges::equal(read_npy<float>("out/centres.npy").values, pixels_,
                                 [](float value, char pixel) { return value == static_cast<std::uint8_t>(pixel); }));
}

TEST_F(Cluster, PursuitTellsTwoTexturesApart) {
  std::string pixels(std::size_t{128} * 128, '\0');
  std::mt19937 random;
  for (std::size_t at = 0; at < pixels.size(); ++at) pixels[at] = static_cast<char>(random() % (at < 8192 ? 4 : 256));
  put("two.pgm", "P5 128 128 255\n" + pixels);
  const auto report = report_of(cluster({"--method", "pursuit", "--patch", "8", "--candidates", "16"}, "two.pgm"));
  EXPECT_EQ(report["manifolds"][0]["kind"], "implicit");
  EXPECT_LT(report["bits_after"], report["bits_before"]);
  const Array<std::int32_t> labels = read_npy<std::int32_t>("out/labels.npy");
  ASSERT_EQ(labels.values.size(), 31U * 31);
  const std::set quiet(std::from_range, labels.values.first(15 * 31));
  for (const std::int32_t label : labels.values.last(15 * 31)) EXPECT_FALSE(quiet.contains(label));
  EXPECT_THAT(contents("out/frequency.svg"), HasSubstr("implicit"));
}

TEST_F(Cluster, AFailedWriteLeavesTheEarlierRun) {
  report_of(cluster({"--k", "3"}));
  const auto before = snapshot();
  const auto limit_file_size = [] {
    const rlimit limit{2000, 2000};
    setrlimit(RLIMIT_FSIZE, &limit);
  };
  expect_failure(Process(cluster({"--k", "4"}), limit_file_size).finish(), 1, "cannot write 'out/");
  EXPECT_TRUE(snapshot() == before);
}

TEST_F(Cluster, TimestampsKeepTheirClustersAndTheirScale) {
  std::vector<double> rows;
  for (int row = 0; row < 40; ++row) rows.insert(rows.end(), {1.7e9 + 20 * (row % 2) + (row % 4 < 2 ? 1 : -1), 0.5});
  write_npy<double>("t.npy", rows, {40, 2});
  EXPECT_EQ(report_of(cluster({"--k", "2"}, "t.npy"))["inertia"], 40);
  const Array<double> centres = read_npy<double>("out/centres.npy");
  EXPECT_THAT(centres.values, ::testing::UnorderedElementsAre(1.7e9, 0.5, 1.7e9 + 20, 0.5));

  // These have another origin.
  write_npy<double>("u.npy", std::vector{1.7e9 + 9, 0.5, 1.7e9 + 12, 0.5}, {2, 2});
  EXPECT_EQ(report_of(cluster({"--centres", "out"}, "u.npy", "again"))["inertia"], 9 * 9 + 8 * 8);
  EXPECT_EQ(contents("again/centres.npy"), contents("out/centres.npy"));
  EXPECT_EQ(report_of(cluster({"--start", "out"}, "t.npy", "again"))["inertia"], 40);

  report_of(cluster({"--k", "2", "--whiten"}, "t.npy"));
  EXPECT_EQ(read_npy<double>("out/whitening.npy").values[0], 1.7e9 + 10);
  EXPECT_NEAR(report_of(cluster({"--centres", "out"}, "u.npy", "again"))["inertia"], (9 * 9 + 8 * 8) / 101.0, 1e-3);
}

TEST_F(Cluster, BadRequestsWriteNothing) {
  put("labels.npy", "mine");
  expect_failure(run(cluster({"--k", "2"}, "in", ".")), 2, "labels.npy': it is not from an earlier run");
  expect_failure(run(cluster({})), 2, "--k is required");
  expect_failure(run(cluster({"--k", "2", "--patch", "21"})), 2, "no image holds a patch of 21x21");
  expect_failure(run(cluster({"--k", "2", "--frames", "3"})), 2, "only 2");
  expect_failure(run(cluster({"--method", "pursuit", "--whiten"})), 2, "--whiten does not apply");
  expect_failure(run(cluster({"--k", "2", "--map", "missing.png"})), 2, "missing.png");
  expect_failure(run(cluster({"--k", "2"}, "in", "in")), 2, "both the input and the output");
  EXPECT_THAT(files(), ElementsAre("in", "labels.npy"));
}

}  // namespace
}  // namespace julesz::testing
