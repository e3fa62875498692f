#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>
#include <random>

#include "apps/process.hpp"
#include "io/folder_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

/// A binary PGM or PPM file.
std::string noise(const std::string& header, int bytes) {
  std::string samples(bytes, '\0');
  std::ranges::generate(samples, std::minstd_rand());
  return header + samples;
}

/// A terminal for a child's stderr.
class Terminal {
 public:
  Terminal() { EXPECT_TRUE(grantpt(screen_) == 0 && unlockpt(screen_) == 0); }
  ~Terminal() { close(screen_); }

  void attach() const { dup2(open(ptsname(screen_), O_WRONLY | O_NOCTTY), STDERR_FILENO); }

  /// Waits for `text` to appear or for the child to end, and returns what was shown meanwhile.
  [[nodiscard]] std::string read_until(std::string_view text) const {
    std::string shown;
    for (char letter = 0; !shown.ends_with(text) && read(screen_, &letter, 1) == 1;) shown += letter;
    return shown;
  }

 private:
  int screen_ = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
};

class Synth : public FolderTest {
 protected:
  void SetUp() override {
    FolderTest::SetUp();
    put("in.pgm", noise("P5 48 48 255\n", 48 * 48));
    put("out.pgm", "old");
  }

  static Arguments synth(const Arguments& further, const char* input = "in.pgm", const char* output = "out.pgm") {
    Arguments arguments = {"synth", input, "-o", output, "--device", "cpu"};
    arguments.insert(arguments.end(), further.begin(), further.end());
    return arguments;
  }

  static std::string texture(Arguments further) {
    further.insert(further.end(), {"--size", "96"});
    EXPECT_EQ(run(synth(further)).status, 0);
    return contents("out.pgm");
  }

  static void expect_nothing_changed() {
    EXPECT_TRUE(contents("out.pgm") == "old");
    EXPECT_THAT(files(), ElementsAre("in.pgm", "out.pgm"));
  }
};

TEST_F(Synth, WritesTheDefaultSizeAndOneLineOfSummary) {
  const Outcome outcome = run(synth({}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, StartsWith("Wrote out.pgm: 1024x1024"));
  EXPECT_EQ(outcome.errors, "") << "only a terminal gets a progress bar";
  EXPECT_EQ(contents("out.pgm").substr(0, 17), "P5\n1024 1024\n255\n");
}

TEST_F(Synth, KeepsColourAndSixteenBitsAtAnyShape) {
  put("deep.ppm", noise("P6 32 32 65535\n", 32 * 32 * 6));
  const Outcome outcome = run(synth({"--size", "37x11", "--quiet"}, "deep.ppm", "out.PPM"));
  EXPECT_EQ(outcome.out + outcome.errors, "");
  EXPECT_THAT(contents("out.PPM"), StartsWith("P6\n37 11\n65535\n"));
  EXPECT_EQ(contents("out.PPM").size(), 15U + 37 * 11 * 6);
}

TEST_F(Synth, OnlyTheSeedAndThePresetChangeTheFile) {
  const std::string plain = texture({});
  EXPECT_TRUE(texture({"--seed", "0", "--preset", "fast", "--threads", "1", "--instruction-set", "scalar"}) == plain);
  const std::set<std::string> distinct = {plain,
                                          texture({"--seed", "1"}),
                                          texture({"--seed", "4294967296"}),
                                          texture({"--preset", "best"}),
                                          texture({"--preset", "novel"}),
                                          texture({"--preset", "marginal"})};
  EXPECT_EQ(distinct.size(), 6U);
}

TEST_F(Synth, JsonStaysValidWhateverTheName) {
  const Outcome outcome =
      run(synth({"--size", "24x16", "--seed", "18446744073709551615", "--json"}, "in.pgm", "\n\xFF.png"));
  const auto object = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(object.at("device"), "cpu");
  EXPECT_GT(object.at("seconds"), 0);
  EXPECT_EQ(object.at("output"), "\n\uFFFD.png");
  EXPECT_EQ(object.at("width"), 24);
  EXPECT_EQ(object.at("height"), 16);
  EXPECT_EQ(object.at("seed").get<std::uint64_t>(), UINT64_MAX);
  EXPECT_THAT(contents("\n\xFF.png"), StartsWith("\x89PNG"));
}

TEST_F(Synth, RefusesBadArguments) {
  for (const char* size : {"0", "-5", "65537", "99999999999", "8x", "x8", "8x0", "8x8x8", "1e3", "4k"}) {
    expect_failure(run(synth({"--size", size})), 2, "--size must be N or WxH");
  }
  expect_failure(run(synth({"--preset", "slow"})), 2, "--preset");
  expect_failure(run({"synth", "in.pgm"}), 2, "--output");
  expect_failure(run({"synth", "-o", "out.pgm"}), 2, "EXEMPLAR");
  expect_nothing_changed();
}

TEST_F(Synth, ABadExemplarGetsOneLine) {
  expect_failure(run(synth({}, "two\nlines\xFF.png")), 2, "'two\\nlines\uFFFD.png': No such file");
  put("in.pgm", noise("P5 4 4 255\n", 16));
  expect_failure(run(synth({})), 2, "4x4");
  // Both decoders complain on stderr.
  put("in.pgm", noise("P5 48 48 255\n", 100));
  expect_failure(run(synth({})), 2, "truncated");
  put("in.pgm", noise("\x89PNG\r\n\x1a\n", 100));
  expect_failure(run(synth({})), 2, "damaged");
  expect_nothing_changed();
}

TEST_F(Synth, ChecksTheOutputBeforeItOpensTheDevice) {
  const auto write_to = [](const char* path) { return run({"synth", "in.pgm", "-o", path, "--device", "cuda:999"}); };
  expect_failure(write_to("missing/out.png"), 2, "no folder");
  expect_failure(write_to("out.gif"), 2, "extension");
  expect_failure(write_to("./in.pgm"), 2, "it is the input file");
  expect_failure(write_to("out.pgm"), 1, "cuda:999");
  expect_nothing_changed();
}

TEST_F(Synth, TooLittleMemoryNamesTheBytes) {
  expect_failure(run(synth({"--memory-limit", "1MB"})), 1, "1.0 MiB is available");
  expect_nothing_changed();
}

TEST_F(Synth, AWriteThatFailsHalfWayLeavesTheOldFile) {
  const auto limit_file_size = [] {
    const rlimit limit{1000, 1000};
    setrlimit(RLIMIT_FSIZE, &limit);
  };
  expect_failure(Process(synth({"--size", "64"}), limit_file_size).finish(), 1, "cannot write 'out.pgm'");
  expect_nothing_changed();
}

TEST_F(Synth, AnInterruptErasesTheBarAndLeavesTheOldFile) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const Terminal terminal;
    const Process process(synth({"--size", "8192", "--preset", "best", "--threads", "1"}), [&] { terminal.attach(); });
    EXPECT_THAT(terminal.read_until("%"), StartsWith("\r["));
    kill(process.id(), signal);
    EXPECT_THAT(terminal.read_until("\n"), EndsWith("\r\x1b[Kjulesz: interrupted\r\n"));
    EXPECT_EQ(process.finish().status, 130);
    expect_nothing_changed();
  }
}

TEST_F(Synth, AnInterruptAfterTheSynthesisLeavesTheOldFile) {
  std::filesystem::rename("out.pgm", "out.png");
  const Terminal terminal;
  const Process process(synth({"--size", "4096"}, "in.pgm", "out.png"), [&] { terminal.attach(); });
  EXPECT_THAT(terminal.read_until("\x1b[K"), HasSubstr("%"));
  kill(process.id(), SIGINT);

  // On a busy machine the command may finish first, and then it must say so.
  const int status = process.finish().status;
  EXPECT_EQ(status, contents("out.png") == "old" ? 130 : 0);
  EXPECT_THAT(files(), ElementsAre("in.pgm", "out.png"));
}

TEST_F(Synth, QuietHidesTheBar) {
  const Terminal terminal;
  const Process process(synth({"--size", "64", "--quiet"}), [&] { terminal.attach(); });
  EXPECT_EQ(process.finish().status, 0);
  EXPECT_EQ(terminal.read_until("%"), "");
}

}  // namespace
}  // namespace julesz::testing
