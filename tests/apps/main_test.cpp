#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "apps/process.hpp"
#include "julesz/version.hpp"

namespace julesz::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST(Command, PrintsItsVersion) { EXPECT_EQ(run({"--version"}).out, "julesz " + std::string(kVersion) + "\n"); }

TEST(Command, HelpEndsWithAnExample) {
  for (const Arguments& arguments : {Arguments{"--help"},
                                     {"devices", "--help"},
                                     {"lattice", "--help"},
                                     {"synth", "--help"},
                                     {"inpaint", "--help"},
                                     {"remap", "--help"}}) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, ContainsRegex("Example:[ \n]+julesz [^\n]+\n+$"));
  }
}

TEST(Command, BadUsageNamesTheCause) {
  expect_failure(run({}), 2, "subcommand");
  expect_failure(run({"synthesise"}), 2, "synthesise");
  expect_failure(run({"devices", "--colour"}), 2, "--colour");
  expect_failure(run({"devices", "--device", "gpu"}), 2, "unknown device 'gpu'");
  expect_failure(run({"devices", "--instruction-set", "mmx"}), 2, "'mmx' is not available");
  expect_failure(run({"devices", "--memory-limit", "4 parsecs"}), 2, "--memory-limit");
  expect_failure(run({"devices", "--memory-limit", "-1"}), 2, "negative");
  for (const char* option : {"--seed", "--threads"}) {
    for (const char* value : {"-1", "1.5", "many", "18446744073709551616"}) {
      SCOPED_TRACE(value);
      expect_failure(run({"devices", option, value}), 2, option);
    }
  }
}

TEST(Command, AMissingGpuIsAFailure) { expect_failure(run({"devices", "--device", "cuda:999"}), 1, "cuda:999"); }

TEST(Command, AnUnwritableStandardOutputIsAFailure) {
  const auto make_read_only = [] { dup2(open("/dev/null", O_RDONLY), STDOUT_FILENO); };
  expect_failure(Process({"devices"}, make_read_only).finish(), 1, "standard output");
}

TEST(Devices, ListsTheCpuAndSpeaksOfCuda) {
  const Outcome outcome = run({"devices"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, StartsWith("cpu "));
  EXPECT_THAT(outcome.out, HasSubstr("\ncuda"));
}

TEST(Devices, PrintsOneJsonObject) {
  const auto object = nlohmann::json::parse(run({"devices", "--json", "--device", "cpu", "--threads", "1"}).out);
  EXPECT_EQ(object.at("device"), "cpu");
  EXPECT_EQ(object.at("threads"), 1);
  EXPECT_EQ(object.at("devices").at(0).at("usable"), true);
  EXPECT_EQ(object.at("instruction_sets").back(), "scalar");
}

}  // namespace
}  // namespace julesz::testing
