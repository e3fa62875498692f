#include <cmath>
#include <nlohmann/json.hpp>

#include "apps/process.hpp"
#include "io/folder_test.hpp"
#include "julesz/image_io.hpp"
#include "julesz/npy.hpp"
#include "mrf/models.hpp"

namespace julesz::testing {
namespace {

using nlohmann::json;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;

class SolveCommand : public FolderTest {
 protected:
  void SetUp() override {
    FolderTest::SetUp();
    std::filesystem::create_directory("model");
    write_npy<std::int32_t>("model/unary.npy", model_.unary, {2, 3, 3});
    write_npy<std::int32_t>("model/pairwise.npy", model_.pairwise, {3, 3});
    write_npy<std::int32_t>("model/weight_right.npy", model_.weights[0], {2, 2});
    write_npy<std::int32_t>("model/weight_down.npy", model_.weights[1], {1, 3});
  }

  static Outcome solve(Arguments arguments) {
    arguments.insert(arguments.begin(), {"solve", "--device", "cpu"});
    return run(arguments);
  }

  static json report_of(Arguments arguments) {
    arguments.emplace_back("--json");
    const Outcome outcome = solve(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.errors;
    return json::parse(outcome.out);
  }

  template <class T = double>
  static std::vector<T> values_of(const char* path, const Shape& shape) {
    const Array<T> array = read_npy<T>(path);
    EXPECT_EQ(array.shape, shape);
    return {array.values.begin(), array.values.end()};
  }

  TestModel<std::int32_t> model_ = random_model<std::int32_t>(4, {3, 2}, truncated_linear_costs(3, 3, 5));
};

TEST_F(SolveCommand, ComparesMethodsAndKeepsTheBestLabels) {
  const json report = report_of({"model", "--method", "icm,trws,exact", "-o", "labels.npy", "--plot", "race.svg"});
  const double least = enumerate(model_).least_energy;
  EXPECT_EQ(report["energy"], least);
  EXPECT_EQ(model_.energy(values_of<std::int32_t>("labels.npy", {2, 3})), least);
  EXPECT_EQ(report["trace"].back()["energy"], least);
  ASSERT_EQ(report["results"].size(), 3);
  EXPECT_TRUE(report["results"][0]["lower_bound"].is_null());
  const json& trws = report["results"][1];
  EXPECT_EQ(trws["method"], "trws");
  EXPECT_LE(trws["lower_bound"], least);
  EXPECT_DOUBLE_EQ(trws["gap"], (trws["energy"].get<double>() - trws["lower_bound"].get<double>()) /
                                    trws["lower_bound"].get<double>());
  EXPECT_THAT(contents("race.svg"), AllOf(HasSubstr(">icm<"), HasSubstr(">trws<"), HasSubstr(">bound<")));
}

TEST_F(SolveCommand, WritesMarginalsAndTheirMeans) {
  const json report =
      report_of({"model", "--method", "exact", "--temperature", "4", "--marginals", "p.npy", "--mean", "mean.npy"});
  const Enumerated exact = enumerate(model_, 4);
  EXPECT_NEAR(report["log_z"], exact.log_z, 1e-9);
  EXPECT_THAT(values_of("p.npy", {2, 3, 3}), Pointwise(DoubleNear(1e-6), exact.marginals));
  EXPECT_NEAR(values_of("mean.npy", {2, 3})[1], exact.marginals[4] + 2 * exact.marginals[5], 1e-6);
}

TEST_F(SolveCommand, LabelsPast255MakeASixteenBitPictureThatServesAsAStart) {
  std::vector<float> unary(2 * 300);
  unary[299] = unary[300 + 7] = -1;
  write_npy<float>("unary.npy", unary, {1, 2, 300});
  write_npy<float>("pairwise.npy", std::vector<float>(300 * 300), {300, 300});
  ASSERT_EQ(solve({".", "--method", "icm", "-o", "labels.png"}).status, 0);
  const Image picture = read_image("labels.png");
  ASSERT_EQ(picture.format(), (PixelFormat{1, 16}));
  const auto* labels = static_cast<const std::uint16_t*>(picture.view().pixels);
  EXPECT_THAT(std::vector(labels, labels + 2), ElementsAre(299, 7));

  write_npy<float>("unary.npy", std::vector<float>(2 * 300), {1, 2, 300});
  ASSERT_EQ(solve({".", "--method", "icm", "--start", "labels.png", "-o", "kept.npy"}).status, 0);
  EXPECT_THAT(values_of("kept.npy", {1, 2}), ElementsAre(299, 7));
}

TEST_F(SolveCommand, SolvesAUaiModelWithItsEvidence) {
  put("pair.uai", "MARKOV 2 2 3 1 2 0 1 6 1 2 5 3 4 1");
  put("pair.uai.evid", "1 0 0");
  const json report = report_of(
      {"pair.uai", "--evidence", "pair.uai.evid", "--marginals", "p.npy", "--mean", "mean.npy", "-o", "x.npy"});
  EXPECT_NEAR(report["log_z"], std::log(8), 1e-12);
  EXPECT_THAT(values_of("p.npy", {2, 3}), Pointwise(DoubleNear(1e-12), {1.0, 0.0, 0.0, 0.125, 0.25, 0.625}));
  EXPECT_THAT(values_of("mean.npy", {2}), Pointwise(DoubleNear(1e-12), {0.0, 1.5}));
  EXPECT_THAT(values_of("x.npy", {2}), ElementsAre(0, 2));
  EXPECT_THAT(solve({"pair.uai"}).out, HasSubstr("No evidence was used"));
  expect_failure(solve({"pair.uai", "-o", "x.png"}), 2, "only a grid makes a picture");
}

TEST_F(SolveCommand, SaysWhenARunDidNotConverge) {
  EXPECT_THAT(solve({"model", "--method", "mean-field", "--iterations", "1"}).out, HasSubstr("did not converge"));
}

TEST_F(SolveCommand, RefusesBadUsageBeforeAnyWork) {
  const std::pair<Arguments, const char*> cases[] = {
      {{"-o", "nowhere/x.npy"}, "no folder 'nowhere'"},
      {{"-o", "x.jpg"}, ".npy or .png"},
      {{"-o", "model/unary.npy"}, "input"},
      {{"-o", "x.npy", "--mean", "x.npy"}, "the same file"},
      {{"--task", "map", "--mean", "x.npy"}, "need --task marginals"},
      {{"--start", "model/pairwise.npy"}, "(3, 3), but the model's is (2, 3)"},
      {{"--evidence", "e.evid"}, "needs a .uai model"},
      {{"--gap", "-1"}, "gap"}};
  for (auto [arguments, cause] : cases) {
    arguments.insert(arguments.begin(), {"model", "--method", "gibbs", "--iterations", "2000000000"});
    expect_failure(solve(arguments), 2, cause);
  }
  expect_failure(solve({"model", "--method", "gibbs,cut", "--iterations", "2000000000"}), 2, "cut");
  expect_failure(solve({"model", "--method", "icm,"}), 2, "--method must be");
  expect_failure(solve({"model/unary.npy"}), 2, "must be a folder");
  EXPECT_THAT(files(), ElementsAre("model"));
}

}  // namespace
}  // namespace julesz::testing
