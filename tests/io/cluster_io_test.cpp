#include "julesz/cluster_io.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "io/folder_test.hpp"
#include "io/npy_files.hpp"
#include "io/samples.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::testing {
namespace {

namespace fs = std::filesystem;

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::ThrowsMessage;

/// A row of four flat 2x2 patches, and a clustering of them that is made by hand.
class ClusterFolder : public FolderTest {
 protected:
  void save(const RenderOptions& options = {}) {
    write_clusters("out", render_clusters(context_, input_, clustering_, options));
  }

  /// The greys on the middle line of each row of tiles, without repeats or the white between them.
  static Samples tiles_in(const fs::path& path, int rows) {
    const Image sheet = read_image(path);
    const Samples samples = samples_of(sheet);
    const auto [width, height] = sheet.size();
    Samples greys;
    for (int row = 0; row < rows; ++row) {
      const int y = (2 * row + 1) * height / (2 * rows);
      std::unique_copy(&samples[y * width], &samples[(y + 1) * width], std::back_inserter(greys));
    }
    std::erase(greys, 255);
    return greys;
  }

  static void expect_unreadable(const fs::path& path, const std::string& cause) {
    EXPECT_THAT([&] { read_centres(path); }, ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  }

  Context context_{{.device = "cpu"}};
  const Image image_ = image_of({8, 2}, {}, {10, 10, 100, 100, 110, 110, 150, 150});
  PointFiles input_{.points = ImagePatches::of(std::vector<ImageView>{image_.view()}, {.side = 2}, 2),
                    .paths = {"<b>&\xff.png"},
                    .shape = PatchShape{.side = 2}};
  Clustering clustering_ = Clustering::of({.labels = {0, 1, 1, 1}, .counts = {1, 3}, .members = {{0}, {2, 1, 3}}},
                                          {10, 10, 10, 10, 120, 120, 120, 120});
};

TEST_F(ClusterFolder, TablesAndSheetsGoByRank) {
  save();
  EXPECT_EQ(contents("out/clusters.csv"), "rank,label,count,frequency,dimensions_95\n1,1,3,0.75,1\n2,0,1,0.25,\n");
  // Each of the four pixels has the variance (20^2 + 10^2 + 30^2) / 2, and they move together.
  const std::string spectra = contents("out/spectra.csv");
  EXPECT_NEAR(std::stod(spectra.substr(spectra.find("\n1,3,1,") + 7)), 4 * 700, 0.01);
  EXPECT_THAT(tiles_in("out/centres.png", 1), ElementsAre(120, 10));
  EXPECT_THAT(tiles_in("out/members.png", 2), ElementsAre(120, 110, 100, 150, 10, 10));
}

TEST_F(ClusterFolder, MembersLoseTheirBrightnessIfTheMeansWereRemoved) {
  clustering_.normalisation.remove_mean = true;
  std::ranges::fill(clustering_.centres, 0);
  save();
  EXPECT_EQ(tiles_in("out/members.png", 2), Samples(6, 128));
}

TEST_F(ClusterFolder, TheMapChangesColourWhereTheLabelDoes) {
  save();
  const Image map = read_image("out/map.png");
  const Samples samples = samples_of(map);
  const auto colour = [&](int x) { return Samples(&samples[3 * x], &samples[3 * x + 3]); };
  const int right_panel = map.size().width - 256;
  EXPECT_THAT(colour(63), ElementsAre(10, 10, 10));
  EXPECT_THAT(colour(64), ElementsAre(100, 100, 100));
  EXPECT_EQ(colour(right_panel), colour(right_panel + 63));
  EXPECT_NE(colour(right_panel + 63), colour(right_panel + 64));
  EXPECT_EQ(colour(right_panel + 64), colour(right_panel + 255));
}

TEST_F(ClusterFolder, TwelveBitsInSixteenAreStretched) {
  std::array<std::uint16_t, 16> pixels{};
  for (int at = 0; at < 16; ++at) pixels[at] = std::array{0, 1000, 2000, 4000}[at % 8 / 2];
  input_.points = ImagePatches::of(std::array{ImageView{pixels.data(), {8, 2}, {.bits = 16}}}, {.side = 2}, 2);
  clustering_.centres = {0, 0, 0, 0, 3, 3, 12, 12};
  save();
  EXPECT_EQ(samples_of(read_image("out/map.png"))[3 * 64], 64);
  EXPECT_THAT(tiles_in("out/members.png", 2), ::testing::Contains(64));
  EXPECT_THAT(samples_of(read_image("out/centres.png")), ::testing::Contains(64));
}

TEST_F(ClusterFolder, OddFileNamesStayText) {
  input_.broken = {{"\"\n.png", "cannot read '<script>'"}};
  save();
  EXPECT_THAT(contents("out/index.html"),
              AllOf(HasSubstr("&#60;b&#62;&#38;\uFFFD.png"), HasSubstr("&#60;script"), Not(HasSubstr("<script"))));
  EXPECT_THAT(contents("out/images.json"), AllOf(HasSubstr("3c623e26ff2e706e67"), HasSubstr(R"("\"\n.png")")));
}

TEST_F(ClusterFolder, ASecondRunRemovesOnlyTheFilesOfTheFirst) {
  save();
  put("out/notes.txt", "mine");
  save({.pictures = false, .spectra = 0});
  EXPECT_THAT(files("out"),
              ElementsAre("centres.npy", "clusters.csv", "images.json", "labels.npy", "model.json", "notes.txt"));
  put("out/index.html", "mine");
  EXPECT_THAT([&] { save(); }, ThrowsMessage<InvalidArgument>(HasSubstr("index.html': it is not from an earlier run")));
  EXPECT_EQ(contents("out/index.html"), "mine");
}

TEST_F(ClusterFolder, ACancelledWriteLeavesNoFolder) {
  const std::atomic<bool> cancel = true;
  EXPECT_THROW(write_clusters("new/out", render_clusters(context_, input_, clustering_), &cancel), Cancelled);
  EXPECT_THAT(files(), ElementsAre());
}

TEST_F(ClusterFolder, CentresComeBackWithTheirNormalisation) {
  clustering_.normalisation = {.remove_mean = true, .contrast_floor = 0.1F, .whitening = std::vector(20, 0.5F)};
  save();
  for (const char* path : {"out", "out/model.json", "out/centres.npy"}) {
    const SavedCentres saved = read_centres(path);
    EXPECT_EQ(saved.centres, clustering_.centres);
    EXPECT_EQ(saved.shape, input_.shape);
    EXPECT_EQ(saved.stride, 2);
    ASSERT_TRUE(saved.normalisation.has_value());
    EXPECT_TRUE(saved.normalisation->remove_mean && !saved.normalisation->contrast);
    EXPECT_EQ(saved.normalisation->contrast_floor, 0.1F);
    EXPECT_EQ(saved.normalisation->whitening, clustering_.normalisation.whitening);
  }
}

TEST_F(ClusterFolder, ADamagedOrNewerModelIsRefusedWithItsCause) {
  save();
  const std::string sound = contents("out/model.json");
  const auto edit = [&](std::string_view from, std::string_view to) {
    put("out/model.json", std::string(sound).replace(sound.find(from), from.size(), to));
  };
  const char* const edits[][3] = {{"\"version\": 1", "\"version\": 2", "needs a newer julesz"},
                                  {"julesz-clusters", "other", "not a model"},
                                  {"kmeans", "pursuit", "from pursuit"},
                                  {"\"clusters\": 2", "\"clusters\": 3", "calls for (3, 4)"},
                                  {"\"side\": 2", "\"side\": 3", "'patch'"},
                                  {"\"patch\"", "\"shape\"", "'patch'"},
                                  {"\"stride\": 2", "\"stride\": -2", "'stride'"},
                                  {"\"remove_mean\"", "\"mean\"", "'remove_mean'"},
                                  {"\"whiten\": false", "\"whiten\": true", "whitening.npy"},
                                  {"]", "", "not valid JSON"}};
  for (const auto& [from, to, cause] : edits) {
    edit(from, to);
    expect_unreadable("out", cause);
    expect_unreadable("out/centres.npy", cause);
  }
  edit("{", "\xEF\xBB\xBF{\r\n");
  EXPECT_EQ(read_centres("out").centres, clustering_.centres);
  put("bare.npy", file_of("<f4", "(2, 2)", raw_bytes<float>({1, 2, NAN, 4})));
  expect_unreadable("bare.npy", "nan at row 1, column 0");
}

}  // namespace
}  // namespace julesz::testing
