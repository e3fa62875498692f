// `synth` with more than one picture, and `inpaint` and `remap`.
#include <sys/resource.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "apps/process.hpp"
#include "io/folder_test.hpp"
#include "julesz/image_io.hpp"
#include "texture/pictures.hpp"

namespace julesz::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;
using ::testing::Not;

class TextureCommand : public FolderTest {
 protected:
  void SetUp() override {
    FolderTest::SetUp();
    write_image("spots.png", grey.view());
    paint("inverse.png", 1, [&](int x, int y, int) { return 255 - grey.at(x, y); });
    paint("left.png", 1, [](int x, int, int) { return x < 32 ? 255 : 0; });
  }

  template <class Sample = std::uint8_t>
  static void paint(const char* path, int channels, const auto& value) {
    write_image(path, painted<Sample>({64, 64}, channels, value).view());
  }

  template <class Sample = std::uint8_t>
  static Picture<Sample> read(const char* path) {
    const Image image = read_image(path);
    if (image.format().bits != 8 * sizeof(Sample)) throw std::runtime_error("the file has other bits");
    const auto* first = static_cast<const Sample*>(image.view().pixels);
    return {image.size(), image.format().channels, {first, first + image.size().area() * image.format().channels}};
  }

  /// Spaces part the words of `line`, and not those of `further`.
  static Outcome call(std::string_view line, const Arguments& further = {}) {
    Arguments arguments;
    for (const auto word : std::views::split(line, ' ')) arguments.emplace_back(word.begin(), word.end());
    arguments.append_range(further);
    arguments.insert(arguments.end(), {"--device", "cpu"});
    return run(arguments);
  }

  static nlohmann::json succeed(const std::string& line, const Arguments& further = {}) {
    const Outcome outcome = call(line + " --json", further);
    EXPECT_EQ(outcome.errors, "");
    return nlohmann::json::parse(outcome.out);
  }

  static void refuse(std::string_view line, const std::string& cause) {
    SCOPED_TRACE(line);
    const std::set<std::string> before = files();
    expect_failure(call(line), 2, cause);
    EXPECT_EQ(files(), before);
  }

  static double mean_distance(const Picture<>& picture, const auto& expected) {
    const Picture<> wanted = painted(picture.size, picture.channels, expected);
    double sum = 0;
    for (const auto [found, sample] : std::views::zip(picture.samples, wanted.samples)) sum += std::abs(found - sample);
    return sum / static_cast<double>(picture.samples.size());
  }

  static void expect_inverses(const char* first, const char* second) {
    const Picture<> picture = read(first);
    EXPECT_GT(std::ranges::max(picture.samples) - std::ranges::min(picture.samples), 150);
    EXPECT_LT(mean_distance(read(second), [&](int x, int y, int) { return 255 - picture.at(x, y); }), 4);
  }

  const Picture<> grey = spots({64, 64}, 1);
};

TEST_F(TextureCommand, MapsStayInRegisterAndKeepTheirFormats) {
  std::filesystem::create_directory("mes matières");
  paint<float>("mes matières/hauteur é.EXR", 3, [&](int x, int y, int) { return grey.at(x, y) * 0.1; });
  const auto object = succeed("synth spots.png -o a.PNG --size 80x72 --map inverse.png b.Tif --weights 1,0",
                              {"--map", "mes matières/hauteur é.EXR", "mes matières/tuile à 2.Exr"});
  expect_inverses("a.PNG", "b.Tif");
  const Picture<float> height = read<float>("mes matières/tuile à 2.Exr");
  EXPECT_LT(mean_distance(read("a.PNG"), [&](int x, int y, int) { return height.samples[(y * 80 + x) * 3] * 10; }), 4);
  EXPECT_EQ(object.at("maps").at(2),
            nlohmann::json({{"output", "mes matières/tuile à 2.Exr"}, {"channels", 3}, {"bits", 32}}));
  EXPECT_GE(object.at("levels"), 2);
  EXPECT_EQ(object.at("strips"), 1);
  EXPECT_FALSE(object.contains("gaps"));
}

TEST_F(TextureCommand, UnlikeExemplarsAreWidenedAndMixed) {
  paint<std::uint16_t>("red.png", 4, [&](int x, int y, int channel) {
    return channel == 0 ? 257 * grey.at(x, y) : channel == 3 ? 30000 : 0;
  });
  succeed("synth spots.png red.png -o out.png --size 192");
  const auto mixed = read<std::uint16_t>("out.png");
  ASSERT_EQ(mixed.channels, 4);
  std::array<int, 2> pixels{};
  for (const auto pixel : mixed.samples | std::views::chunk(4)) {
    pixels[0] += pixel[3] > 62000 && pixel[1] > 4000 && std::abs(pixel[0] - pixel[2]) < 2000;
    pixels[1] += pixel[3] < 33000 && pixel[1] < 2000;
  }
  EXPECT_THAT(pixels, Each(Ge(mixed.size.area() / 8)));
}

TEST_F(TextureCommand, AMaskAndAGuideSteerTheTexture) {
  paint("halves.png", 1, [&](int x, int y, int) { return grey.at(x, y) / 8 + (x < 32 ? 200 : 0); });
  succeed("synth halves.png -o out.png --size 64 --mask left.png --symmetry all");
  EXPECT_THAT(read("out.png").samples, Each(Ge(190)));
  for (const std::string further : {"", " --exemplar-guide left.png"}) {
    succeed("synth halves.png -o out.png --size 128 --guide left.png --guide-strength 1" + further);
    EXPECT_LT(mean_distance(read("out.png"), [](int x, int, int) { return x < 64 ? 208 : 8; }), 30) << further;
  }
}

TEST_F(TextureCommand, OptionsReachTheEngine) {
  write_image("other.png", painted(grey.size, 1, [&](int x, int y, int) { return grey.at(y, x); }).view());
  succeed(
      "synth spots.png -o out.png --size 64 --seed 3 --preset best --novelty 0.75 --symmetry flips --even-lighting "
      "--rows off --map other.png second.png --weights 2,3 --kinds plain");
  const Picture<> other = read("other.png");
  const Exemplar exemplar{{grey.view(), other.view()}};
  Picture<> first{grey.size};
  Picture<> second{grey.size};
  Context context({.device = "cpu"});
  synthesize(context, {&exemplar, 1}, {{first.view(), second.view()}},
             {.preset = SynthesisPreset::kBest,
              .seed = 3,
              .novelty = 0.75,
              .symmetry = Symmetry::kFlips,
              .even_lighting = true,
              .find_rows = false,
              .maps = {{MapKind::kPlain, 2}, {.weight = 3}}});
  EXPECT_TRUE(read("out.png") == first && read("second.png") == second);
}

TEST_F(TextureCommand, RowsAreReported) {
  write_image("rows.png", painted({128, 128}, 1, [&](int x, int y, int) {
                            return grey.at(x, y) / 4 + (y % 16 < 6 ? 180 : 0);
                          }).view());
  const auto rows = succeed("synth rows.png -o out.png --size 128").at("rows").at(0);
  EXPECT_NEAR(rows.at("period").get<double>(), 16, 0.3);
  EXPECT_NEAR(rows.at("angle").get<double>(), 0, 1);
  EXPECT_THAT(call("synth rows.png -o out.png --size 128").out, HasSubstr("pixels at 0 degrees"));
  EXPECT_EQ(succeed("synth rows.png -o out.png --size 128 --rows off").at("rows"), nlohmann::json::array());
}

TEST_F(TextureCommand, ThePreviewIsTheTextureFourTimes) {
  succeed("synth spots.png -o out.png --size 40x24 --preview small.png");
  const Picture<> small = read("out.png");
  EXPECT_TRUE(read("small.png") == painted({80, 48}, 1, [&](int x, int y, int) { return small.at(x, y); }));

  succeed("synth spots.png -o out.png --size 2048x16 --preview wide.png");
  const Picture<> wide = read("out.png");
  ASSERT_EQ(read("wide.png").size, (Size{2048, 16}));
  EXPECT_LT(mean_distance(read("wide.png"),
                          [&](int x, int y, int) {
                            return (wide.at(2 * x, 2 * y) + wide.at(2 * x + 1, 2 * y) + wide.at(2 * x, 2 * y + 1) +
                                    wide.at(2 * x + 1, 2 * y + 1) + 2) /
                                   4;
                          }),
            0.3);

  // Linear light of 0.18 is 118 in sRGB.
  paint<float>("flat.exr", 3, [](int, int, int) { return 0.18; });
  succeed("synth flat.exr -o out.exr --size 16 --preview flat.png");
  EXPECT_THAT(read("flat.png").samples, Each(118));
}

TEST_F(TextureCommand, ABatchMakesWhatSingleCallsDo) {
  std::filesystem::copy("inverse.png", "vieux mur {seed}.PNG");
  const auto object =
      succeed("synth spots.png --each --seeds 2 --seed 9 --size 48 -o {name}-{seed}.pgm", {"vieux mur {seed}.PNG"});
  std::vector<std::string> outputs;
  for (const auto& job : object.at("jobs")) outputs.push_back(job.at("output"));
  EXPECT_THAT(outputs, ElementsAre("spots-9.pgm", "spots-10.pgm", "vieux mur {seed}-9.pgm", "vieux mur {seed}-10.pgm"));
  succeed("synth inverse.png --seed 10 --size 48 -o {name}-{seed}.pgm");
  EXPECT_TRUE(contents("{name}-{seed}.pgm") == contents(outputs.at(3)));
  EXPECT_FALSE(contents(outputs.at(2)) == contents(outputs.at(3)));
}

TEST_F(TextureCommand, GapsAreReportedAndPlotted) {
  EXPECT_THAT(call("synth spots.png -o out.png --size 64 --preset novel").out, HasSubstr("sampling floor 0.0"));
  EXPECT_TRUE(succeed("synth spots.png -o out.png --size 4 --preset novel --gaps none.svg").at("gaps").empty());
  const auto gap = succeed("synth spots.png -o out.png --size 64 --preset marginal").at("gaps").at(0);
  EXPECT_THAT(gap.at("mean").get<double>(),
              AllOf(Ge(gap.at("floor").get<double>()), Le(gap.at("worst").get<double>()), Le(0.2)));
  succeed("synth spots.png -o out.png --size 64 --gaps gaps.SVG");
  EXPECT_THAT(contents("gaps.SVG"),
              AllOf(HasSubstr("before each step"), HasSubstr("sampling floor"), Not(HasSubstr("nan"))));
}

TEST_F(TextureCommand, SynthRefusesBadInputBeforeAnyWork) {
  write_image("small.png", spots({32, 32}, 1).view());
  paint("colour.png", 3, [](int x, int, int channel) { return x * channel; });
  for (const auto& [further, cause] : std::initializer_list<std::pair<std::string, const char*>>{
           {"--map inverse.png", "--map takes an input and then the output, not 1 file"},
           {"inverse.png --map left.png small.png --map a.png b.png c.png d.png", "--map takes 2 inputs"},
           {"--map small.png b.png", "'small.png' is 32x32 pixels, and 'spots.png' 64x64"},
           {"--map inverse.png ./out.png", "--output and --map name the same file"},
           {"--map colour.png b.pgm", "PGM cannot hold colour"},
           {"--mask left.png --preview left.png", "it is the input file"},
           {"inverse.png --mask left.png", "--mask must be given once for each exemplar"},
           {"--weights 1,2", "--weights has 2 values, for only 1 map"},
           {"--weights -1", "--weights must be from 0 to 100"},
           {"--weights 0", "weight above 0"},
           {"--kinds bumps", "--kinds must be auto, plain or normals"},
           {"--novelty 2", "--novelty must be from 0 to 1"},
           {"--symmetry some", "--symmetry"},
           {"--rows on", "--rows must be auto or off"},
           {"--guide-strength 1", "--guide-strength needs --guide"},
           {"--guide missing.png", "missing.png"},
           {"--sources s.jpg", "JPEG cannot hold 16 bits"},
           {"--sources s.exr", "OpenEXR cannot hold"},
           {"--gaps gaps.png", ".svg"},
           {"--seeds 0", "--seeds"},
           {"--seeds 2 --seed 18446744073709551615", "past the last seed"},
           {"--seeds 2", "two jobs would write 'out.png'"},
           {"inverse.png --each", "two jobs would write 'out.png'"}}) {
    refuse("synth spots.png -o out.png " + further, cause);
  }
  refuse("synth spots.png colour.png --each -o {name}.pgm", "cannot write 'colour.pgm'");
  refuse("synth spots.png inverse.png --each -o {name}.png", "it is the input file");
}

TEST_F(TextureCommand, AFailedWriteLeavesNoMixedSet) {
  paint("colour.png", 3, [](int x, int, int channel) { return x * channel; });
  put("a.pgm", "old");
  const auto room_for_grey_only = [] {
    const rlimit limit{8000, 8000};
    setrlimit(RLIMIT_FSIZE, &limit);
  };
  const Arguments arguments = {"synth", "spots.png",  "-o",    "a.pgm",    "--size", "64",
                               "--map", "colour.png", "b.ppm", "--device", "cpu"};
  expect_failure(Process(arguments, room_for_grey_only).finish(), 1, "cannot write 'b.ppm'");
  EXPECT_EQ(contents("a.pgm"), "old");
  EXPECT_THAT(files(), ElementsAre("a.pgm", "colour.png", "inverse.png", "left.png", "spots.png"));
}

TEST_F(TextureCommand, RemapFollowsTheSourcesOfEveryExemplar) {
  succeed("synth spots.png inverse.png -o out.png --size 72x60 --symmetry turns", {"--sources", "où.TIF"});
  const auto object = succeed("remap -o further.png --kind plain", {"où.TIF", "inverse.png", "spots.png"});
  EXPECT_EQ(object.at("width"), 72);
  const Picture<> first = read("out.png");
  EXPECT_LT(mean_distance(read("further.png"), [&](int x, int y, int) { return 255 - first.at(x, y); }), 8);

  write_image("small.png", spots({40, 40}, 1).view());
  refuse("remap où.TIF spots.png -o bad.png", "exemplar 2");
  refuse("remap où.TIF small.png small.png -o bad.png", "40x40");
  refuse("remap out.png spots.png -o bad.png", "'out.png' is not a source map");
  refuse("remap où.TIF spots.png inverse.png -o où.TIF", "it is the input file");
  refuse("remap où.TIF -o bad.png", "MAP");
}

TEST_F(TextureCommand, InpaintFillsTheHoleOrWhatIsTransparentAndNothingElse) {
  const auto in_hole = [](int x, int y) { return x >= 24 && x < 40 && y >= 20 && y < 32; };
  paint("trou à boucher.PNG", 1, [&](int x, int y, int) { return in_hole(x, y) ? 255 : 0; });
  paint("spoilt.png", 1, [&](int x, int y, int) { return in_hole(x, y) ? 255 : grey.at(x, y); });
  paint("erased.png", 2, [&](int x, int y, int channel) {
    return in_hole(x, y) ? 255 - channel * x : channel == 0 ? grey.at(x, y) : 255;
  });
  EXPECT_EQ(
      succeed("inpaint spoilt.png -o a.png --map inverse.png b.png", {"--hole", "trou à boucher.PNG"}).at("filled"),
      16 * 12);
  expect_inverses("a.png", "b.png");
  EXPECT_EQ(succeed("inpaint erased.png -o c.png").at("filled"), 16 * 12);
  for (const Picture<>& filled : {read("a.png"), read("c.png")}) {
    ASSERT_EQ(filled.channels, 1) << "reading drops alpha only if every pixel is opaque";
    EXPECT_EQ(mean_distance(filled, [&](int x, int y, int) { return (in_hole(x, y) ? filled : grey).at(x, y); }), 0);
    EXPECT_LT(std::ranges::count(filled.samples, 255), 20);
  }
}

TEST_F(TextureCommand, InpaintMakesATileByChangingOnlyTheRim) {
  const Picture<> slope = painted(grey.size, 1, [&](int x, int y, int) { return grey.at(x, y) / 16 + 2 * x; });
  write_image("slope.png", slope.view());
  EXPECT_EQ(succeed("inpaint slope.png -o tile.png --tile --rim 10 --preview four.png").at("filled"),
            64 * 64 - 44 * 44);
  const Picture<> tile = read("tile.png");
  const auto in_rim = [](int x, int y) { return std::min(x, y) < 10 || std::max(x, y) >= 54; };
  EXPECT_EQ(mean_distance(tile, [&](int x, int y, int) { return (in_rim(x, y) ? tile : slope).at(x, y); }), 0);
  int steps = 0;
  for (int y = 0; y < 64; ++y) steps += std::abs(tile.at(0, y) - tile.at(63, y));
  EXPECT_LT(steps / 64, 20) << "the slope's own edges are 126 apart";
  EXPECT_EQ(read("four.png").size, (Size{128, 128}));
}

TEST_F(TextureCommand, InpaintRefusesBadInput) {
  paint("white.png", 1, [](int, int, int) { return 255; });
  paint("clear.png", 2, [](int, int, int) { return 9; });
  write_image("small.png", spots({32, 32}, 1).view());
  refuse("inpaint spots.png -o out.png", "'spots.png' has no transparent pixels to fill; give --hole FILE or --tile");
  refuse("inpaint clear.png -o out.png", "no opaque pixels");
  refuse("inpaint spots.png -o out.png --hole white.png", "covers the whole picture");
  refuse("inpaint spots.png -o out.png --hole small.png", "'small.png' is 32x32");
  refuse("inpaint spots.png -o left.png --hole left.png", "it is the input file");
  refuse("inpaint spots.png -o out.png --hole left.png --rim 4", "--rim needs --tile");
  refuse("inpaint spots.png -o out.png --tile --rim 32", "rim");
}

}  // namespace
}  // namespace julesz::testing
