#include <fmt/format.h>

#include "apps/command.hpp"
#include "apps/commands/solve/files.hpp"
#include "apps/commands/solve/options.hpp"
#include "apps/commands/solve/report.hpp"
#include "apps/interruption.hpp"
#include "apps/terminal.hpp"
#include "julesz/errors.hpp"
#include "julesz/inference_io.hpp"
#include "julesz/uai.hpp"

namespace julesz::app {
namespace {

namespace fs = std::filesystem;

constexpr auto kOptions = std::to_array<Help>({
    {"Model", "MODEL", " ", "A .uai file, or a folder with unary.npy, pairwise.npy and any weights",
     Takes::kOneRequired},
    {"Model", "--evidence", "FILE", "Observed variables of a .uai model"},
    {"Solving", "--method", "LIST",
     "auto (default), icm, anneal, gibbs, mean-field, bp, gbp, trws,\nexpansion, swap, cut or exact; several with "
     "commas to compare them"},
    {"Solving", "--task", "NAME", "map (default) for the labels of least energy, or marginals"},
    {"Solving", "--temperature", "T", "Of marginals and of Gibbs sampling (default: 1)"},
    {"Solving", "--start", "FILE", "Labels for ICM, annealing, Gibbs and moves to start from: .npy or .png"},
    {"Solving", "--schedule", "NAME", "BP's order on a grid: sweep (default) or checkerboard"},
    {"Solving", "--coarse-levels", "N", "The most coarser grids that message passing starts from (default: 4)"},
    {"Stopping", "--gap", "X", "Stop once (energy - bound) / |bound| is at most this (default: 0.001)"},
    {"Stopping", "--iterations", "N", "The most sweeps, or cycles of moves (default: the method's choice)"},
    {"Stopping", "--time-limit", "S", "Seconds for each method (default: no limit)"},
    {"Stopping", "--tolerance", "X", "Stop once no belief moves by more (default: the method's choice)"},
    {"Files", "-o,--output", "FILE", "The labels: .npy or .png"},
    {"Files", "--marginals", "FILE", "Each variable's distribution, as .npy; implies --task marginals"},
    {"Files", "--mean", "FILE", "Each variable's expected label: .npy or .png; implies --task marginals"},
    {"Files", "--plot", "FILE", "Energy and bound against time, as .svg"},
});

/// Takes each method as far as its first step, so that one which refuses the model does so before any has run.
template <class Model>
void rehearse(const Model& model, std::span<const SolveOptions> solves, ContextOptions options) {
  struct Started {};
  options.cancel = &interrupted();
  options.progress = [](double) { throw Started{}; };
  Context context(options);
  for (const SolveOptions& each : solves) {
    try {
      solve(context, model, each);
    } catch (const Started&) {
      continue;
    }
  }
}

template <class Model>
Report solve_and_write(const Model& model, const Layout& layout, std::vector<SolveOptions> solves,
                       const SolveFiles& files, const Invocation& invocation) {
  files.check_layout(layout);
  const std::vector<std::int32_t> start = files.read_start(layout);
  for (SolveOptions& options : solves) options.start = start;
  if (solves.size() > 1) rehearse(model, std::span(solves).subspan(1), invocation.context);

  decltype(solve(std::declval<Context&>(), model)) best;
  std::vector<SolveSummary> runs;
  std::vector<std::string> names;
  std::string device;
  {
    // The context gives its memory back before the encoder needs some.
    Context context = invocation.open_context();
    device = context.device().id;
    for (const SolveOptions& options : solves) {
      auto solution = solve(context, model, options);
      runs.push_back(solution);
      names.push_back(
          fmt::format(fmt::runtime(options.method == Method::kAuto ? "auto ({})" : "{}"), name_of(solution.method)));
      if (best_run(runs) == runs.size() - 1) best = std::move(solution);
    }
  }
  files.write(best, layout);
  files.write_plot(runs, names);
  return report_solves(runs, names, device);
}

Report solve_folder(const GivenOptions& given, const std::vector<SolveOptions>& solves, const Invocation& invocation) {
  if (given.contains("--evidence")) {
    throw InvalidArgument("--evidence needs a .uai model; on a grid, forbid a site's other labels in unary.npy");
  }
  const fs::path folder = given.at("MODEL");
  std::vector<fs::path> inputs;
  inputs.reserve(kModelFileNames.size());
  for (const char* name : kModelFileNames) inputs.push_back(folder / name);
  const SolveFiles files(given, inputs);
  const auto solve_loaded = [&](const auto& loaded) {
    const auto& model = loaded.model;
    return solve_and_write(model, {{model.size.height, model.size.width}, model.labels}, solves, files, invocation);
  };
  return std::visit(solve_loaded, read_grid_model(folder, &interrupted()));
}

Report solve_graph(const GivenOptions& given, const std::vector<SolveOptions>& solves, Invocation invocation) {
  if (invocation.context.device.starts_with("cuda")) {
    throw InvalidArgument("a .uai model is solved on the CPU; leave out --device");
  }
  if (invocation.context.device == "auto") invocation.context.device = "cpu";
  const std::string& path = given.at("MODEL");
  std::vector<fs::path> inputs = {path};
  const bool has_evidence = given.contains("--evidence");
  if (has_evidence) inputs.emplace_back(given.at("--evidence"));
  const SolveFiles files(given, inputs);

  FactorGraph graph = read_uai(path);
  if (has_evidence) graph.evidence = read_evidence(inputs.back());
  const Layout layout{
      {std::ssize(graph.labels)}, graph.labels.empty() ? 0 : std::ranges::max(graph.labels), graph.labels};
  Report report = solve_and_write(graph, layout, solves, files, invocation);
  if (std::error_code ignored; !has_evidence && fs::exists(path + ".evid", ignored)) {
    report.summary += fmt::format("\nNo evidence was used; for that, add --evidence {}.evid", one_line(path));
  }
  return report;
}

Report run(const GivenOptions& given, const Invocation& invocation) {
  const std::vector<SolveOptions> solves = plan_solves(given, invocation.seed);
  const fs::path model = given.at("MODEL");
  if (std::error_code ignored; fs::is_directory(model, ignored)) return solve_folder(given, solves, invocation);
  if (model.extension() == ".npy" || model.extension() == ".npz") {
    throw InvalidArgument(
        fmt::format("MODEL must be a folder with unary.npy and pairwise.npy, not '{}'", model.native()));
  }
  return solve_graph(given, solves, invocation);
}

Action define(CLI::App& parser) { return define_from_table(parser, kOptions, run); }

const Registration kSolve({.name = "solve",
                           .description = "Find the best labels or the marginals of a Markov random field",
                           .example = "julesz solve model/ --method trws,bp,expansion -o labels.png --plot race.svg",
                           .define = define});

}  // namespace
}  // namespace julesz::app
