// A run crosses as a dict of plain values, so that Python can pickle it and share it between threads.
#include "julesz/conventions.hpp"
#include "julesz/lattice_io.hpp"
#include "julesz/lattice_statistics.hpp"
#include "python/bindings/module.hpp"

namespace julesz::python {
namespace {

constexpr OptionFields<LatticeOptions> kLatticeFields([](const auto& field, LatticeOptions& options) {
  field("model", options.model, kSpinModelNames);
  field("q", options.states);
  field("height", options.size.height);
  field("width", options.size.width);
  field("edges", options.edges, kEdgesNames);
  field("coupling", options.coupling);
  field("field", options.field);
  field("betas", options.betas);
  field("replicas", options.replicas);
  field("sampler", options.sampler, kLatticeSamplerNames);
  field("start", options.start, kLatticeStartNames);
  field("sweeps", options.sweeps);
  field("burn_in", options.burn_in);
  field("measure_every", options.measure_every);
  field("seed", options.seed);
});

LatticeRun read_run(const nb::dict& fields, const nb::dict& state) {
  LatticeRun run{kLatticeFields.read(fields)};
  if (state.size() > 0) {
    run.sweeps_done = nb::cast<std::int64_t>(state["sweeps_done"]);
    run.packed_labels = copy_of<std::uint32_t>(nb::cast<Input>(state["packed_labels"]));
    const std::span series = values_of<double>(nb::cast<Input>(state["series"]));
    for (std::size_t at = 0; at + 1 < series.size(); at += 2) run.series.push_back({series[at], series[at + 1]});
  }
  validate(run);
  return run;
}

nb::object describe_state(LatticeRun run) {
  const std::size_t values = 2 * run.series.size();
  Observation* const series = run.series.data();
  return record(
      "sweeps_done"_a = run.sweeps_done, "packed_labels"_a = to_numpy(std::move(run.packed_labels)),
      "series"_a = nb::ndarray<nb::numpy>(series, {values}, owner_of(std::move(run.series)), {}, nb::dtype<double>()));
}

nb::object describe_estimate(const Estimate& estimate) {
  return record("mean"_a = estimate.mean, "standard_error"_a = estimate.standard_error,
                "autocorrelation_time"_a = estimate.autocorrelation_time);
}

nb::object describe_exact(const std::optional<ExactValues>& exact) {
  if (!exact) return nb::none();
  return record("finite_size"_a = exact->finite_size, "energy"_a = exact->energy,
                "specific_heat"_a = exact->specific_heat, "magnetisation"_a = exact->magnetisation);
}

nb::object advance_run(Session& session, const nb::dict& fields, const nb::dict& state, const Input& start) {
  LatticeRun run = read_run(fields, state);
  const std::span labels = values_of<std::uint8_t>(start);
  session.run([&](Context& context) {
    const std::int64_t sites = run.options.size.area();
    for (int lattice = 0; lattice < run.options.lattices() && !labels.empty(); ++lattice) {
      write_labels(run, lattice, 0, labels.subspan(lattice * sites % std::ssize(labels), sites));
    }
    advance(context, run);
  });
  return describe_state(std::move(run));
}

nb::list summarise_run(const nb::dict& fields, const nb::dict& state) {
  const LatticeRun run = read_run(fields, state);
  return list_of(without_gil([&] { return summarise(run); }), [&](const LatticeSummary& summary) {
    return record("beta"_a = summary.beta, "measurements"_a = summary.measurements, "warning"_a = summary.warning,
                  "exact"_a = describe_exact(exact_values(run.options, summary.beta)),
                  "estimates"_a = record("energy"_a = describe_estimate(summary.energy),
                                         "magnetisation"_a = describe_estimate(summary.magnetisation),
                                         "specific_heat"_a = describe_estimate(summary.specific_heat),
                                         "susceptibility"_a = describe_estimate(summary.susceptibility),
                                         "binder_cumulant"_a = describe_estimate(summary.binder_cumulant)));
  });
}

nb::object unpack_labels(const nb::dict& fields, const nb::dict& state) {
  const LatticeRun run = read_run(fields, state);
  return to_numpy(without_gil([&] {
    const std::int64_t sites = run.options.size.area();
    std::vector<std::uint8_t> labels(run.options.lattices() * sites);
    for (int lattice = 0; lattice < run.options.lattices(); ++lattice) {
      read_labels(run, lattice, 0, std::span(labels).subspan(lattice * sites, sites));
    }
    return labels;
  }));
}

nb::object draw_next_clusters(Session& session, const nb::dict& fields, const nb::dict& state, nb::handle index) {
  const LatticeRun run = read_run(fields, state);
  const auto lattice = read_option<int>("lattice", index);
  return to_numpy(session.run([&](Context& context) { return find_clusters(context, run, lattice); }));
}

void fill_components(Session& session, const Input& bonds, nb::handle edges_name, const Output& labels) {
  const auto edges = static_cast<Edges>(choose("edges", edges_name, kEdgesNames));
  session.run([&](Context& context) {
    label_components(context, size_of(bonds), edges, values_of<std::uint8_t>(bonds),
                     {static_cast<std::uint32_t*>(labels.data()), labels.size()});
  });
}

double find_critical_beta(nb::handle model, nb::handle states, nb::handle coupling) {
  return critical_beta(static_cast<SpinModel>(choose("model", model, kSpinModelNames)), read_option<int>("q", states),
                       read_option<double>("coupling", coupling));
}

}  // namespace

void bind_lattice(nb::module_& module) {
  module.attr("LATTICE") = kLatticeFields.defaults();
  module.attr("USUAL_POTTS_STATES") = kUsualPottsStates;
  module.attr("USUAL_SWEEPS") = kUsualSweeps;
  module.attr("BOND_RIGHT") = kBondRight;
  module.attr("BOND_DOWN") = kBondDown;
  module.def("usual_burn_in",
             [](nb::handle sweeps) { return usual_burn_in(read_option<std::int64_t>("sweeps", sweeps)); });
  module.def("critical_beta", find_critical_beta);
  module.def("advance", advance_run, "session"_a, "options"_a, "state"_a, "start"_a.none());
  module.def("summarise", summarise_run);
  module.def("read_labels", unpack_labels);
  module.def("find_clusters", draw_next_clusters);
  module.def("label_components", fill_components);
}

}  // namespace julesz::python
