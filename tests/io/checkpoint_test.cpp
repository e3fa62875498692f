#include <gmock/gmock.h>
#include <zlib.h>

#include "io/folder_test.hpp"
#include "julesz/errors.hpp"
#include "julesz/lattice_io.hpp"

namespace julesz::testing {
namespace {

using namespace std::string_view_literals;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

/// Every later release must open this file. Its labels are 0 1 1 over 1 0 1.
constexpr std::string_view kVersionOne =
    R"({"format":"julesz-lattice-checkpoint","version":1,"model":"ising","states":2,"width":3,"height":2,)"
    R"("edges":"open","coupling":1.0,"field":0.0,"betas":[0.1],"replicas":1,"sampler":"gibbs","start":"random",)"
    R"("burn_in":2,"sweeps":10,"measure_every":4,"seed":18446744073709551615,"sweeps_done":6,"words":2,)"
    "\"observations\":1}\n"
    "\x04\0\0\0"                        // Sites (0, 0), (1, 1) and (2, 0), from the low bit.
    "\x07\0\0\0"                        // Sites (0, 1), (1, 0) and (2, 1).
    "\0\0\0\0\0\0\xE0\x3F"              // The energy, 1/2.
    "\x55\x55\x55\x55\x55\x55\xD5\xBF"  // The magnetisation, -1/3.
    "\x47\xBE\x5D\x0E"sv;

class Checkpoint : public FolderTest {
 protected:
  static void expect_refused(std::string_view bytes, const std::string& cause) {
    put("run.ckpt", bytes);
    EXPECT_THAT([] { load_checkpoint("run.ckpt"); },
                ThrowsMessage<InvalidArgument>(AllOf(HasSubstr("'run.ckpt'"), HasSubstr(cause))));
  }

  /// With a checksum that is right again.
  static std::string edited(std::string_view from, std::string_view to) {
    std::string bytes(kVersionOne.substr(0, kVersionOne.size() - 4));
    bytes.replace(bytes.find(from), from.size(), to);
    const uLong sum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    for (const int shift : {0, 8, 16, 24}) bytes += static_cast<char>(sum >> shift);
    return bytes;
  }
};

TEST_F(Checkpoint, OpensVersionOne) {
  put("run.ckpt", kVersionOne);
  const LatticeRun run = load_checkpoint("run.ckpt");
  const LatticeOptions expected{.size = {3, 2},
                                .edges = Edges::kOpen,
                                .betas = {0.1},
                                .start = LatticeStart::kRandom,
                                .burn_in = 2,
                                .sweeps = 10,
                                .measure_every = 4,
                                .seed = UINT64_MAX};
  EXPECT_EQ(run.options, expected);
  EXPECT_EQ(run.sweeps_done, 6);
  EXPECT_THAT(run.series, ElementsAre(Observation{0.5, -1.0 / 3}));
  std::array<std::uint8_t, 6> labels{};
  read_labels(run, 0, 0, labels);
  EXPECT_THAT(labels, ElementsAre(0, 1, 1, 1, 0, 1));

  save_checkpoint("again.ckpt", run);
  EXPECT_EQ(contents("again.ckpt"), kVersionOne);
}

TEST_F(Checkpoint, KeepsARunExactlyBeforeAndAfterItStarts) {
  LatticeRun run{.options = {.model = SpinModel::kPotts,
                             .states = 200,
                             .size = {37, 5},
                             .coupling = -1.0 / 3,
                             .field = 5e-324,
                             .betas = {0.1 + 0.2, 0, 1e-300},
                             .replicas = 2,
                             .sweeps = 7}};
  save_checkpoint("run.ckpt", run);
  EXPECT_EQ(load_checkpoint("run.ckpt"), run);
  Context context({.device = "cpu"});
  advance(context, run);
  save_checkpoint("run.ckpt", run);
  EXPECT_EQ(load_checkpoint("run.ckpt"), run);
}

TEST_F(Checkpoint, HoldsTheLongestListOfBetas) {
  const LatticeRun run{.options = {.size = {2, 2}, .betas = std::vector(kMaxLattices, 1.2345678901234567e-100)}};
  save_checkpoint("run.ckpt", run);
  EXPECT_TRUE(load_checkpoint("run.ckpt") == run);
}

TEST_F(Checkpoint, RefusesEveryTruncationAndEveryDamagedByte) {
  for (std::size_t place = 0; place < kVersionOne.size(); ++place) {
    SCOPED_TRACE(place);
    expect_refused(kVersionOne.substr(0, place), place == 0 ? "empty" : "truncated");
    std::string damaged(kVersionOne);
    damaged[place] ^= 1;
    expect_refused(damaged, "checkpoint");
  }
  expect_refused(std::string(kVersionOne) + "\n", "longer");
}

TEST_F(Checkpoint, RefusesForeignAndNewerFiles) {
  expect_refused("sweep,beta\n", "not a julesz lattice checkpoint");
  expect_refused(std::string(5 << 20, 'x'), "not a julesz lattice checkpoint");
  expect_refused(edited("\"version\":1", "\"version\":2"), "version 2");
  EXPECT_THAT([] { load_checkpoint("absent"); }, ThrowsMessage<InvalidArgument>(HasSubstr("No such file")));
  EXPECT_THAT([] { load_checkpoint("."); }, ThrowsMessage<InvalidArgument>(HasSubstr("not a regular file")));
}

TEST_F(Checkpoint, DoesNotTrustAHeaderWhoseChecksumIsRight) {
  expect_refused(edited("\"words\":2", "\"words\":4611686018427387906"), "truncated");
  expect_refused(edited("\"width\":3", "\"width\":4294967299"), "'width'");
  expect_refused(edited("\"width\":3", "\"width\":3.5"), "'width'");
  expect_refused(edited("\"burn_in\":2", "\"burn_in\":-2"), "'burn_in'");
  expect_refused(edited("ising", "xy"), "'model'");
  expect_refused(edited("[0.1]", "[null]"), "'betas'");
  expect_refused(edited("0.1", std::string(500'000, '[') + std::string(500'000, ']')), "");
  expect_refused(edited("\"height\":2", "\"height\":200"), "");
  expect_refused(edited("\"sweeps_done\":6", "\"sweeps_done\":10"), "");
}

}  // namespace
}  // namespace julesz::testing
