// Grid models, factor graphs, Gaussian models and stereo.
#include "julesz/conventions.hpp"
#include "julesz/gaussian_bp.hpp"
#include "julesz/stereo.hpp"
#include "julesz/uai.hpp"
#include "python/bindings/module.hpp"

namespace julesz::python {
namespace {

constexpr OptionFields<SolveOptions> kSolveFields([](const auto& field, SolveOptions& options) {
  field("method", options.method, method_names());
  field("task", options.task, kTaskNames);
  field("iterations", options.iterations);
  field("gap", options.gap);
  field("time_limit", options.time_limit);
  field("temperature", options.temperature);
  field("tolerance", options.tolerance);
  field("schedule", options.schedule, kScheduleNames);
  field("coarse_levels", options.coarse_levels);
  field("seed", options.seed);
});

constexpr OptionFields<GaussianOptions> kGaussianFields([](const auto& field, GaussianOptions& options) {
  field("iterations", options.iterations);
  field("tolerance", options.tolerance);
});

constexpr OptionFields<StereoOptions> kStereoFields([](const auto& field, StereoOptions& options) {
  field("labels", options.labels);
  field("min_disparity", options.min_disparity);
  field("smoothness", options.smoothness);
  field("method", options.method, method_names());
  field("iterations", options.iterations);
  field("seed", options.seed);
});

/// `arrays` are in the order of `GridModel`'s, with None for absent weights.
template <class Cost>
GridModel<Cost> read_grid(const nb::list& arrays) {
  const auto costs = [&](int index) {
    return arrays[index].is_none() ? std::span<const Cost>() : values_of<Cost>(nb::cast<Input>(arrays[index]));
  };
  const auto unary = nb::cast<Input>(arrays[0]);
  return {size_of(unary), side_of(unary, 2), costs(0), costs(1), costs(2), costs(3), costs(4), costs(5)};
}

nb::object with_grid(const nb::list& arrays, const auto& body) {
  return holds<float>(nb::cast<Input>(arrays[0])) ? body(read_grid<float>(arrays))
                                                  : body(read_grid<std::int32_t>(arrays));
}

/// From the labels, the variables and costs of each factor, and the variable and label of each observation.
FactorGraph read_graph(const nb::tuple& parts) {
  FactorGraph graph{.labels = copy_of<int>(nb::cast<Input>(parts[0]))};
  for (const nb::handle factor : parts[1]) {
    graph.factors.push_back({read_option<std::vector<int>>("a factor's variables", factor[0]),
                             copy_of<double>(nb::cast<Input>(factor[1]))});
  }
  for (const nb::handle observed : parts[2]) {
    graph.evidence.push_back(
        {read_option<int>("an observed variable", observed[0]), read_option<int>("an observed label", observed[1])});
  }
  return graph;
}

/// A grid is a list, and a graph a tuple.
nb::object with_model(nb::handle model, const auto& body) {
  return nb::isinstance<nb::list>(model) ? with_grid(nb::borrow<nb::list>(model), body)
                                         : body(read_graph(nb::cast<nb::tuple>(model)));
}

nb::object describe_graph(FactorGraph graph) {
  const auto factor = [](Factor& one) { return nb::make_tuple(one.variables, to_numpy(std::move(one.costs))); };
  const auto observed = [](ObservedLabel one) { return nb::make_tuple(one.variable, one.label); };
  return nb::make_tuple(graph.labels, list_of(graph.factors, factor), list_of(graph.evidence, observed));
}

nb::object describe_search(const SolveSummary& summary) {
  const auto point = [](const TracePoint& one) {
    return nb::make_tuple(one.elapsed.count(), one.energy, one.lower_bound);
  };
  return record("method"_a = name_of(summary.method), "energy"_a = summary.energy,
                "lower_bound"_a = summary.lower_bound, "gap"_a = summary.gap(), "log_z"_a = summary.log_z,
                "converged"_a = summary.converged, "iterations"_a = summary.iterations,
                "seconds"_a = summary.elapsed.count(), "trace"_a = list_of(summary.trace, point));
}

nb::object solve_model(Session& session, nb::handle given, const nb::dict& fields, const Input& start) {
  SolveOptions options = kSolveFields.read(fields);
  options.start = values_of<std::int32_t>(start);
  return with_model(given, [&](const auto& model) -> nb::object {
    auto solution = session.run([&](Context& context) { return solve(context, model, options); });
    return nb::make_tuple(describe_search(solution), to_numpy(std::move(solution.labels)),
                          to_numpy(std::move(solution.marginals)));
  });
}

nb::object find_energy(Session& session, nb::handle given, const Input& labelling) {
  const std::span labels = values_of<std::int32_t>(labelling);
  return with_model(given, [&]<class Model>(const Model& model) -> nb::object {
    return nb::float_(session.run([&](Context& context) {
      if constexpr (std::is_same_v<Model, FactorGraph>) {
        return energy_of(model, labels);
      } else {
        return energy_of(context, model, labels);
      }
    }));
  });
}

nb::object convert_grid(const nb::list& arrays) {
  return with_grid(
      arrays, [](const auto& model) { return describe_graph(without_gil([&] { return to_factor_graph(model); })); });
}

template <class Cost>
nb::object pair_table(int power, nb::handle given_labels, nb::handle given_scale, nb::handle given_cap) {
  const auto labels = read_option<int>("labels", given_labels);
  const auto scale = read_option<Cost>(power == 0 ? "cost" : "scale", given_scale);
  if (power == 0) return to_numpy(potts_costs(labels, scale));
  const auto cap = read_option<Cost>("cap", given_cap);
  return to_numpy(power == 1 ? truncated_linear_costs(labels, scale, cap)
                             : truncated_quadratic_costs(labels, scale, cap));
}

nb::object load_graph(const nb::bytes& path, const std::optional<nb::bytes>& evidence) {
  const std::filesystem::path model_path = path.c_str();
  const std::filesystem::path evidence_path = evidence ? evidence->c_str() : "";
  return describe_graph(without_gil([&] {
    FactorGraph graph = read_uai(model_path);
    if (evidence) graph.evidence = read_evidence(evidence_path);
    validate(graph);
    return graph;
  }));
}

void save_graph(const nb::bytes& path, const nb::tuple& parts, bool bayes, const std::optional<nb::bytes>& evidence) {
  const FactorGraph graph = read_graph(parts);
  const std::filesystem::path model_path = path.c_str();
  const std::filesystem::path evidence_path = evidence ? evidence->c_str() : "";
  const ReleasedGil released;
  write_uai(model_path, graph, bayes ? UaiKind::kBayes : UaiKind::kMarkov);
  if (evidence) write_evidence(evidence_path, graph.evidence);
}

nb::object solve_gaussian(Session& session, const Input& rows, const Input& columns, const Input& values,
                          const Input& b, const nb::dict& fields) {
  const GaussianOptions options = kGaussianFields.read(fields);
  GaussianSolution solution = session.run([&](Context& context) {
    const std::span row = values_of<int>(rows);
    const std::span column = values_of<int>(columns);
    const std::span value = values_of<double>(values);
    std::vector<MatrixEntry> entries(value.size());
    for (std::size_t at = 0; at < entries.size(); ++at) entries[at] = {row[at], column[at], value[at]};
    return solve(context, GaussianModel{entries, values_of<double>(b)}, options);
  });
  return record("means"_a = to_numpy(std::move(solution.means)),
                "variances"_a = to_numpy(std::move(solution.variances)), "residual"_a = solution.residual,
                "converged"_a = solution.converged, "iterations"_a = solution.iterations,
                "seconds"_a = solution.elapsed.count());
}

nb::tuple match_pair(Session& session, const Input& left, const Input& right, const nb::dict& fields) {
  const StereoOptions options = kStereoFields.read(fields);
  Disparities result =
      session.run([&](Context& context) { return match_stereo(context, image_of(left), image_of(right), options); });
  return nb::make_tuple(describe_search(result.summary), to_numpy(std::move(result.values)),
                        to_numpy(std::move(result.occluded)));
}

}  // namespace

void bind_inference(nb::module_& module) {
  module.attr("SOLVE") = kSolveFields.defaults();
  module.attr("GAUSSIAN") = kGaussianFields.defaults();
  module.attr("STEREO") = kStereoFields.defaults();
  module.def("solve", solve_model, "session"_a, "model"_a, "options"_a, "start"_a.none());
  module.def("energy_of", find_energy);
  module.def("to_factor_graph", convert_grid);
  module.def("integer_pair_costs", pair_table<std::int32_t>);
  module.def("float_pair_costs", pair_table<float>);
  module.def("read_uai", load_graph, "path"_a, "evidence"_a.none());
  module.def("write_uai", save_graph, "path"_a, "graph"_a, "bayes"_a, "evidence"_a.none());
  module.def("solve_gaussian", solve_gaussian);
  module.def("match_stereo", match_pair);
}

}  // namespace julesz::python
