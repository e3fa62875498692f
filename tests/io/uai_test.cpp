#include "julesz/uai.hpp"

#include "graphs/graphs.hpp"
#include "io/folder_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Rain, a sprinkler that depends on it, and grass that depends on both.
constexpr std::string_view kLawn =
    "BAYES\n3\n2 2 2\n3\n1 0\n2 0 1\n3 1 0 2\n\n2\n0.8 0.2\n\n4\n0.6 0.4\n0.99 0.01\n\n8\n1 0\n.2 .8\n0.1 0.9\n0.01 1";

class UaiTest : public FolderTest {
 protected:
  static FactorGraph model(std::string_view text) {
    put("m.uai", text);
    return read_uai("m.uai");
  }
  static std::vector<ObservedLabel> evidence(std::string_view text) {
    put("m.evid", text);
    return read_evidence("m.evid");
  }
  static std::string refusal(std::string_view text) {
    return failure_of([&] { model(text); });
  }
};

TEST_F(UaiTest, ABayesNetGivesItsPosteriorHoweverItWasSaved) {
  std::string windows = "\xEF\xBB\xBF# saved by hand\r\n";
  for (const char letter : kLawn) windows += letter == '\n' ? " \r\n" : letter == ' ' ? "\t" : std::string(1, letter);
  const double wet_with_rain = 0.2 * (0.99 * 0.8 + 0.01 * 1);
  const double wet = wet_with_rain + 0.8 * 0.4 * 0.9;
  for (const std::string_view text : {kLawn, std::string_view(windows)}) {
    FactorGraph graph = model(text);
    graph.evidence = evidence("1 2 1\n");
    const GraphSolution solution = marginals_by(Method::kAuto, graph);
    EXPECT_NEAR(solution.log_z.value(), std::log(wet), 1e-12);
    EXPECT_NEAR(solution.marginals[1], wet_with_rain / wet, 1e-12);
  }
}

TEST_F(UaiTest, ModelsSurviveWriting) {
  for (const double deviation : {1.0, 2000.0}) {
    const FactorGraph graph = random_graph(1, {.most_arity = 4, .deviation = deviation, .forbidden = 0.1});
    write_uai("out.uai", graph);
    const FactorGraph read = read_uai("out.uai");
    EXPECT_EQ(read.labels, graph.labels);
    ASSERT_EQ(read.factors.size(), graph.factors.size());
    for (std::size_t index = 0; index < read.factors.size(); ++index) {
      EXPECT_EQ(read.factors[index].variables, graph.factors[index].variables);
      EXPECT_THAT(read.factors[index].costs,
                  ::testing::Pointwise(::testing::DoubleNear(1e-14 * deviation), graph.factors[index].costs));
    }
  }
  write_uai("out.uai", {{2}, {{{0}, {HUGE_VAL, 0}}}}, UaiKind::kBayes);
  EXPECT_EQ(contents("out.uai"), "BAYES\n1\n2\n1\n1 0\n\n2\n0 1\n");
  EXPECT_THAT(failure_of([] { write_uai("bad.uai", {{2}, {{{0}, {0, 0}}}}, UaiKind::kBayes); }),
              HasSubstr("one conditional distribution for each variable"));
  EXPECT_THAT(failure_of([] { write_evidence("bad.evid", {{{0, -1}}}); }), HasSubstr("negative"));
  EXPECT_THAT(files(), ElementsAre("out.uai"));
}

TEST_F(UaiTest, EvidenceIsReadInBothForms) {
  const std::vector<ObservedLabel> two = {{4, 1}, {0, 2}};
  write_evidence("out.evid", two);
  EXPECT_EQ(contents("out.evid"), "2 4 1 0 2\n");
  EXPECT_EQ(read_evidence("out.evid"), two);
  EXPECT_EQ(evidence("1\r\n2 4 1 0 2\r\n"), two);
  EXPECT_THAT(evidence("1\n1 0"), ElementsAre(ObservedLabel{1, 0}));
  for (const char* none : {"", "0", "1\n0\n"}) EXPECT_THAT(evidence(none), ElementsAre());
  for (const char* cut : {"1", "1 0", "2 4 1", "2 4 1 0"}) {
    EXPECT_THAT(failure_of([&] { evidence(cut); }), HasSubstr("truncated")) << cut;
  }
  EXPECT_THAT(failure_of([] { evidence("2\n1 0 1\n1 0 0"); }), HasSubstr("one set of observations"));
  EXPECT_THAT(failure_of([] { evidence("1 0 -1"); }), HasSubstr("'-1'"));
}

TEST_F(UaiTest, AFileCutAnywhereIsRefused) {
  for (std::size_t length = 5; length < kLawn.size(); ++length) {
    EXPECT_THAT(refusal(kLawn.substr(0, length)), HasSubstr("cannot read 'm.uai': the file is truncated")) << length;
  }
  EXPECT_THAT(refusal("MARKOV 1 2 2000000000 1 0"), HasSubstr("truncated"));
}

TEST_F(UaiTest, FaultsAreNamedWithTheirLines) {
  EXPECT_EQ(refusal(" \n"), "cannot read 'm.uai': the file is empty");
  EXPECT_THAT(refusal("\x89PNG\r\n"), HasSubstr("line 1 has '?PNG' in place of MARKOV or BAYES"));
  EXPECT_THAT(refusal("MARKOV\n1\n0\n0\n"), HasSubstr("line 3 has '0' in place of a number of labels"));
  EXPECT_THAT(refusal("MARKOV 1 2 1\n1 1\n2 1 1"), HasSubstr("line 2 has '1' in place of a variable from 0 to 0"));
  EXPECT_THAT(refusal("MARKOV 1 2 1 1 0\n3 1 1 1"), HasSubstr("line 2 has '3' in place of 2, the length"));
  EXPECT_THAT(refusal("MARKOV 1 2 1 2 0 0 4 1 1 1 1"), HasSubstr("names variable 0 twice"));
  EXPECT_THAT(refusal("MARKOV 1 2 1 1 0 2 1 1 7"), HasSubstr("'7' in place of the end of the file"));
  for (const std::string weight : {"-1", "nan", "inf", "0,5", "1x"}) {
    EXPECT_THAT(refusal("MARKOV 1 2 1 1 0 2 1 " + weight), HasSubstr("'" + weight + "' in place of a finite weight"));
  }
  EXPECT_THAT(failure_of([] { read_uai("absent.uai"); }), HasSubstr("No such file"));
  EXPECT_THAT(failure_of([] { read_uai("."); }), HasSubstr("not a regular file"));
}

}  // namespace
}  // namespace julesz::testing
