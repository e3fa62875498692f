#include <chrono>
#include <cmath>
#include <csignal>
#include <iterator>
#include <nlohmann/json.hpp>
#include <thread>

#include "apps/process.hpp"
#include "io/folder_test.hpp"
#include "julesz/lattice_io.hpp"

namespace julesz::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class LatticeCommand : public FolderTest {
 protected:
  static Arguments words(const std::string& line, const std::string& device = "cpu") {
    std::istringstream stream("lattice --threads 1 --device " + device + " " + line);
    return {std::istream_iterator<std::string>(stream), {}};
  }

  static nlohmann::json json(const std::string& line) {
    const Outcome outcome = run(words(line + " --json"));
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return nlohmann::json::parse(outcome.out);
  }

  /// The device does not exist, so this also shows that the check comes before any work.
  static void expect_refused(const std::string& line, const std::string& cause, int status = 2) {
    SCOPED_TRACE(line);
    expect_failure(run(words(line, "cuda:999")), status, cause);
  }

  static std::vector<double> betas(const std::string& line) {
    std::vector<double> values;
    const nlohmann::json object = json("--size 2 --sweeps 1 " + line);
    for (const nlohmann::json& result : object.at("results")) values.push_back(result.at("beta"));
    return values;
  }

  /// Those in run.ckpt, or -1 before there is one.
  static std::int64_t sweeps_done() {
    std::string line;
    if (!std::getline(std::ifstream("run.ckpt"), line)) return -1;
    return nlohmann::json::parse(line).at("sweeps_done");
  }

  /// Signals a run once it has saved some further sweeps.
  static Outcome stop(const std::string& line, int signal) {
    const std::int64_t before = std::max<std::int64_t>(sweeps_done(), 0);
    const Process process(words(line + " --checkpoint-every 0.001"));
    for (int wait = 0; wait < 30'000 && sweeps_done() <= before; ++wait)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    kill(process.id(), signal);
    return process.finish();
  }

  static void expect_same_files() {
    for (const std::string extension : {".ckpt", ".csv", ".png"}) {
      EXPECT_FALSE(contents("run" + extension).empty());
      EXPECT_TRUE(contents("run" + extension) == contents("whole" + extension)) << extension;
    }
  }
};

TEST_F(LatticeCommand, BothSamplersGiveKaufmansEnergy) {
  for (const std::string sampler : {"gibbs", "sw"}) {
    const nlohmann::json object = json("--model ising --size 8 --beta critical --sweeps 50000 --sampler " + sampler);
    const nlohmann::json& energy = object.at("energy");
    EXPECT_NEAR(energy.at("mean"), -1.49158911, 4 * energy.at("standard_error").get<double>());
    EXPECT_LT(energy.at("standard_error"), 0.01);
    EXPECT_GT(object.at("magnetisation").at("autocorrelation_time"), 1);
    EXPECT_GT(object.at("updates_per_ns"), 0);
    EXPECT_EQ(object.at("burn_in"), 5000);
    EXPECT_TRUE(object.at("warning").is_null());
    EXPECT_EQ(object.at("results").at(0).at("energy"), energy);
  }
}

TEST_F(LatticeCommand, AShortRunIsWarnedOfInBothForms) {
  const std::string line = "--size 64 --sweeps 20 --burn-in 0";
  const nlohmann::json object = json(line);
  EXPECT_EQ(object.at("burn_in"), 0);
  EXPECT_THAT(run(words(line)).out, HasSubstr("Warning: " + object.at("warning").get<std::string>()));
}

TEST_F(LatticeCommand, WhatIsNotMeasuredIsNull) {
  EXPECT_TRUE(json("--sweeps 5 --measure-every 0").at("energy").at("mean").is_null());
}

TEST_F(LatticeCommand, ReadsListsAndScans) {
  EXPECT_THAT(betas("--beta 0.1:0.5:5,0"), ElementsAre(0.1, 0.2, 0.3, 0.4, 0.5, 0));
  EXPECT_THAT(betas("--temperature 4:1:4"), ElementsAre(0.25, 1.0 / 3, 0.5, 1));
  EXPECT_EQ(betas("--temperature critical"), betas(""));
  EXPECT_NEAR(betas("--model potts --q 4 --coupling 2").at(0), std::log(3) / 2, 1e-15);
}

TEST_F(LatticeCommand, WritesEachFile) {
  json("--size 6x4 --sweeps 50 --beta 9 --field 1 -o up.pgm --series up.csv");
  EXPECT_EQ(contents("up.pgm"), "P5\n6 4\n255\n" + std::string(24, '\xFF'));
  EXPECT_THAT(contents("up.csv"), StartsWith("sweep,beta,replica,energy,magnetisation\n6,9,0,-3,1\n"));

  json("--model potts --size 6x4 --sweeps 50 --beta 1,2 -o state.pgm --clusters clusters.ppm");
  EXPECT_THAT(contents("state.pgm"), StartsWith("P5\n16 4\n"));
  EXPECT_THAT(contents("clusters.ppm"), StartsWith("P6\n16 4\n"));
}

TEST_F(LatticeCommand, PlotsBothSamplers) {
  const nlohmann::json object = json("--size 8 --sweeps 500 --sampler both --plot plot.svg");
  EXPECT_EQ(object.at("results").at(1).at("sampler"), "sw");
  EXPECT_EQ(object.at("results").at(1), json("--size 8 --sweeps 500 --sampler sw").at("results").at(0));
  EXPECT_THAT(contents("plot.svg"),
              AllOf(HasSubstr("Gibbs"), HasSubstr("Swendsen-Wang"), HasSubstr("Autocorrelation")));
  json("--size 8 --sweeps 500 --temperature 2:3:3 --plot plot.svg");
  EXPECT_THAT(contents("plot.svg"), AllOf(HasSubstr("Exact"), HasSubstr(">Temperature<"), HasSubstr("Binder")));
}

TEST_F(LatticeCommand, RefusesBadNumbers) {
  for (const std::string option : {"--beta", "--temperature", "--coupling", "--field", "--sweeps", "--burn-in", "--q",
                                   "--replicas", "--measure-every", "--size", "--checkpoint-every"}) {
    for (const char* value : {" nan", " inf", " 1e999", " 2k"})
      expect_refused("--checkpoint run.ckpt " + option + value, option);
  }
  for (const std::string list : {"-1", "1,", "1:2", "1:2:1", "1:2:3:4", "0:1:99999999999", "0:1:65535,1"})
    expect_refused("--beta " + list, "--beta");
  expect_refused("--temperature 0", "above 0");
  expect_refused("--sweeps 99999999999999999", "--sweeps");
  expect_refused("--replicas 0", "--replicas");
  expect_refused("--checkpoint run.ckpt --checkpoint-every 0", "above 0");
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(LatticeCommand, RefusesOptionsThatDoNotGoTogether) {
  expect_refused("--model xy", "ising or potts");
  expect_refused("--q 3", "--model potts");
  expect_refused("--beta 1 --temperature 1", "not both");
  expect_refused("--coupling 0", "no critical point");
  expect_refused("--sampler both --field 1", "field");
  expect_refused("--field 1 --clusters out.png", "no clusters");
  expect_refused("--sampler both -o out.png", "only --plot");
  expect_refused("--measure-every 0 --series out.csv", "need measurements");
  expect_refused("--checkpoint-every 5", "needs --checkpoint");
}

TEST_F(LatticeCommand, ChecksEveryOutputBeforeTheWork) {
  for (const std::string option : {"-o", "--clusters", "--series", "--plot", "--checkpoint"})
    expect_refused(option + " missing/out.png", "no folder");
  expect_refused("--plot out.png", ".svg");
  expect_refused("--size 70000x2 -o out.jpg", "65500");
  expect_refused("--size 1073741824x2 --replicas 2 --clusters out.pgm", "PGM cannot hold");
  expect_refused("-o out.png --clusters ./out.png", "same file");
  std::filesystem::create_symlink("out.png", "link");
  expect_refused("-o out.png --series link", "same file");
  EXPECT_THAT(files(), ElementsAre("link"));
}

TEST_F(LatticeCommand, NeverReplacesAnotherRunsCheckpoint) {
  json("--size 8 --sweeps 10 --checkpoint run.ckpt");
  json("--resume run.ckpt --checkpoint copy.ckpt");
  expect_refused("--size 8 --sweeps 10 --checkpoint run.ckpt", "already exists");
  expect_refused("--resume copy.ckpt --checkpoint run.ckpt", "already exists");
  expect_refused("--resume run.ckpt --series run.ckpt", "same file");
  EXPECT_EQ(contents("run.ckpt"), contents("copy.ckpt"));
}

TEST_F(LatticeCommand, ARunThatCannotStartLeavesNoCheckpoint) {
  expect_failure(run(words("--size 8192 --memory-limit 1MB --checkpoint run.ckpt")), 1, "not enough memory");
  EXPECT_THAT(files(), IsEmpty());
}

TEST_F(LatticeCommand, ResumingAllowsTheSameOptionsAndNoOthers) {
  const std::string line =
      "--model potts --q 5 --size 8 --temperature 1:2:4 --seed 3 --sweeps 10 --checkpoint run.ckpt";
  const nlohmann::json results = json(line).at("results");
  EXPECT_EQ(json(line + " --resume run.ckpt").at("results"), results);
  for (const std::string option : {"--model ising", "--q 3", "--size 9", "--edges open", "--coupling 2", "--field 1",
                                   "--beta 1", "--replicas 2", "--sampler sw", "--sampler both", "--start random",
                                   "--sweeps 9", "--burn-in 0", "--measure-every 2", "--seed 0"}) {
    expect_refused("--resume run.ckpt " + option, option + " conflicts");
  }
}

TEST_F(LatticeCommand, ALengthenedRunGivesTheBytesOfAnUnbrokenOne) {
  const std::string line = "--model potts --sampler sw --size 13x7 --beta 0.8,1 --burn-in 5 --measure-every 3 --seed 9";
  json(line + " --sweeps 100 --checkpoint whole.ckpt --series whole.csv -o whole.png");
  json(line + " --sweeps 40 --checkpoint run.ckpt");
  json("--resume run.ckpt --sweeps 100 --series run.csv -o run.png");
  expect_same_files();
}

TEST_F(LatticeCommand, AnInterruptedRunGivesTheBytesOfAnUnbrokenOne) {
  const std::string line = "--size 250 --start random --burn-in 7 --measure-every 3 --seed 9";
  const Outcome outcome = stop(line + " --sweeps 3000000 --checkpoint run.ckpt -o run.png", SIGINT);
  expect_failure(outcome, 130, "after " + std::to_string(sweeps_done()) + " of 3000007 sweeps");
  expect_failure(stop("--resume run.ckpt", SIGTERM), 130, "--resume 'run.ckpt'");
  EXPECT_THAT(files(), ElementsAre("run.ckpt"));
  EXPECT_EQ(stop("--resume run.ckpt", SIGKILL).status, -SIGKILL);

  // The run is too long for any machine to finish before a signal, so it is cut short where it is stored.
  const std::int64_t sweeps = sweeps_done() + 100;
  LatticeRun stored = load_checkpoint("run.ckpt");
  stored.options.sweeps = sweeps;
  save_checkpoint("run.ckpt", stored);
  json("--resume run.ckpt --series run.csv -o run.png");
  json(line + " --sweeps " + std::to_string(sweeps) + " --checkpoint whole.ckpt --series whole.csv -o whole.png");
  expect_same_files();
}

}  // namespace
}  // namespace julesz::testing
