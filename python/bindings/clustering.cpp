// K-means, pursuit, spectra and projection.
#include "julesz/centring.hpp"
#include "julesz/conventions.hpp"
#include "julesz/projection.hpp"
#include "julesz/pursuit.hpp"
#include "julesz/spectra.hpp"
#include "python/bindings/module.hpp"

namespace julesz::python {
namespace {

constexpr OptionFields<PatchShape> kPatchFields([](const auto& field, PatchShape& shape) {
  field("side", shape.side);
  field("channels", shape.channels);
  field("frames", shape.frames);
});

constexpr OptionFields<Normalisation> kNormalisationFields([](const auto& field, Normalisation& normalisation) {
  field("remove_mean", normalisation.remove_mean);
  field("contrast", normalisation.contrast);
  field("contrast_floor", normalisation.contrast_floor);
});

constexpr OptionFields<KMeansOptions> kKMeansFields([](const auto& field, KMeansOptions& options) {
  field("k", options.clusters);
  field("iterations", options.iterations);
  field("batch", options.batch);
  field("seed", options.seed);
});

constexpr OptionFields<PursuitOptions> kPursuitFields([](const auto& field, PursuitOptions& options) {
  field("k", options.clusters);
  field("candidates", options.candidates);
  field("iterations", options.refits);
  field("seed", options.seed);
});

constexpr OptionFields<SpectraOptions> kSpectraFields([](const auto& field, SpectraOptions& options) {
  field("members", options.members);
});

constexpr OptionFields<ProjectionOptions> kProjectionFields([](const auto& field, ProjectionOptions& options) {
  field("grid", options.grid);
  field("bins", options.bins);
  field("angles", options.angles);
  field("steps", options.steps);
});

/// From a matrix, or from a tuple of images, a patch shape and a stride. The caller keeps the arrays alive.
Points points_of(nb::handle given) {
  if (nb::isinstance<nb::tuple>(given)) {
    std::vector<ImageView> images;
    for (const nb::handle image : given[0]) images.push_back(image_of(nb::cast<Input>(image)));
    return ImagePatches::of(images, kPatchFields.read(nb::cast<nb::dict>(given[1])),
                            read_option<int>("stride", given[2]));
  }
  const auto matrix = nb::cast<Input>(given);
  return holds<float>(matrix) ? MatrixRows::of(values_of<float>(matrix), side_of(matrix, 1))
                              : MatrixRows::of(values_of<std::uint8_t>(matrix), side_of(matrix, 1));
}

Normalisation normalisation_of(const nb::dict& fields) {
  Normalisation normalisation = kNormalisationFields.read(fields);
  if (!fields["whitening"].is_none()) normalisation.whitening = copy_of<float>(nb::cast<Input>(fields["whitening"]));
  return normalisation;
}

nb::object describe_assignment(Assignment assignment) {
  return record("labels"_a = to_numpy(std::move(assignment.labels)),
                "counts"_a = to_numpy(std::move(assignment.counts)), "members"_a = assignment.members,
                "inertia"_a = assignment.inertia);
}

nb::object describe_cluster(PursuitCluster& cluster) {
  return record("kind"_a = cluster.kind == ManifoldKind::kImplicit ? "implicit" : "explicit",
                "family"_a = cluster.family, "gain"_a = cluster.gain, "count"_a = cluster.count,
                "frequency"_a = cluster.frequency, "bits_per_pixel"_a = cluster.bits_per_pixel,
                "centre"_a = to_numpy(cluster.centre), "members"_a = cluster.members,
                "sketchability"_a = cluster.sketchability, "intrackability"_a = cluster.intrackability,
                "speed"_a = cluster.speed);
}

nb::tuple measure_points(nb::handle given) {
  const Points points = points_of(given);
  const std::int64_t count = count_of(points);
  nb::list grids;
  if (const auto* patches = std::get_if<ImagePatches>(&points)) {
    for (std::int64_t image = 0; image < std::ssize(patches->images); ++image) {
      grids.append(nb::make_tuple(patches->grid(image).height, patches->grid(image).width));
    }
  }
  return nb::make_tuple(count, dimensions_of(points), grids);
}

nb::object fit_kmeans(Session& session, nb::handle given, const nb::dict& normalisation, const nb::dict& fields,
                      const Input& start) {
  const Points points = points_of(given);
  KMeansOptions options = kKMeansFields.read(fields);
  options.normalisation = normalisation_of(normalisation);
  options.start = copy_of<float>(start);
  KMeansResult result = session.run([&](Context& context) { return kmeans(context, points, options); });
  const nb::object described = describe_assignment(std::move(static_cast<Assignment&>(result)));
  described["centres"] = to_numpy(std::move(result.centres));
  described["iterations"] = result.iterations;
  described["converged"] = result.converged;
  return described;
}

nb::object assign_to_centres(Session& session, nb::handle given, const nb::dict& fields, const Input& centres) {
  const Points points = points_of(given);
  const Normalisation normalisation = normalisation_of(fields);
  return describe_assignment(
      session.run([&](Context& context) { return assign(context, points, values_of<float>(centres), normalisation); }));
}

nb::object rank_centres(Session& session, nb::handle given, const nb::dict& fields, const Input& centres,
                        nb::handle count) {
  const Points points = points_of(given);
  const Normalisation normalisation = normalisation_of(fields);
  const auto neighbours = read_option<int>("neighbours", count);
  return to_numpy(session.run([&](Context& context) {
    return find_nearest(context, points, values_of<float>(centres), neighbours, normalisation);
  }));
}

nb::object whiten(Session& session, nb::handle given, const nb::dict& fields) {
  const Points points = points_of(given);
  const Normalisation before = normalisation_of(fields);
  return to_numpy(session.run([&](Context& context) { return fit_whitening(context, points, before); }));
}

nb::object gather_points(Session& session, nb::handle given, const nb::dict& fields, const Input& indices) {
  const Points points = points_of(given);
  const Normalisation normalisation = normalisation_of(fields);
  return to_numpy(session.run(
      [&](Context& context) { return read_points(context, points, values_of<std::int64_t>(indices), normalisation); }));
}

nb::object fit_pursuit(Session& session, nb::handle given, const nb::dict& fields,
                       const std::optional<nb::dict>& shape) {
  const Points points = points_of(given);
  PursuitOptions options = kPursuitFields.read(fields);
  if (shape) options.shape = kPatchFields.read(*shape);
  PursuitResult result = session.run([&](Context& context) { return pursue(context, points, options); });
  const nb::object described =
      record("labels"_a = to_numpy(std::move(result.labels)), "clusters"_a = list_of(result.clusters, describe_cluster),
             "reference"_a = describe_cluster(result.reference), "bits_before"_a = result.bits_before,
             "bits_after"_a = result.bits_after, "inertia"_a = result.inertia);
  described["_learned"] = std::move(result);
  return described;
}

nb::object assign_by_pursuit(Session& session, nb::handle given, const PursuitResult& learned) {
  const Points points = points_of(given);
  return to_numpy(session.run([&](Context& context) { return assign(context, points, learned); }));
}

nb::list measure_spectra(Session& session, nb::handle given, const nb::dict& normalisation, const Input& labels,
                         const Input& wanted, const nb::dict& fields) {
  const Points points = points_of(given);
  SpectraOptions options = kSpectraFields.read(fields);
  options.normalisation = normalisation_of(normalisation);
  std::vector<Spectrum> spectra = session.run([&](Context& context) {
    return cluster_spectra(context, points, values_of<std::int32_t>(labels), values_of<std::int32_t>(wanted), options);
  });
  return list_of(spectra, [](Spectrum& spectrum) {
    return record("label"_a = spectrum.label, "members"_a = spectrum.members,
                  "eigenvalues"_a = to_numpy(std::move(spectrum.eigenvalues)),
                  "dimensions_95"_a = spectrum.dimensions_95);
  });
}

nb::object find_origin(const Input& rows, bool integers, bool may_move) {
  const std::vector<long double> values(std::from_range, values_of<double>(rows));
  return to_numpy(
      choose_origin(values, side_of(rows, 1), integers, may_move ? Centring::kEachColumn : Centring::kNone));
}

nb::tuple project_points(const Input& points, const nb::dict& fields) {
  const ProjectionOptions options = kProjectionFields.read(fields);
  PlaneProjection projection = without_gil([&] { return project_plane(values_of<double>(points), options); });
  const nb::list steps = list_of(projection.steps, [](ProjectionStep& step) {
    return nb::make_tuple(step.degrees, step.gain, step.divergence, to_numpy(std::move(step.density)));
  });
  return nb::make_tuple(to_numpy(std::move(projection.data)), projection.divergence, steps);
}

nb::list project_covariance(const Input& covariance) {
  return list_of(without_gil([&] { return project_gaussian(values_of<double>(covariance)); }), [](GaussianStep& step) {
    return record("axis"_a = to_numpy(std::move(step.axis)), "variance"_a = step.variance, "gain"_a = step.gain);
  });
}

}  // namespace

void bind_clustering(nb::module_& module) {
  module.attr("PATCH") = kPatchFields.defaults();
  module.attr("NORMALISATION") = kNormalisationFields.defaults();
  module.attr("KMEANS") = kKMeansFields.defaults();
  module.attr("PURSUIT") = kPursuitFields.defaults();
  module.attr("SPECTRA") = kSpectraFields.defaults();
  module.attr("PROJECTION") = kProjectionFields.defaults();
  module.attr("REFERENCE_LABEL") = kReferenceLabel;
  nb::class_<PursuitResult>(module, "LearnedCodes");
  module.def("usual_stride", [](nb::handle side) { return usual_stride(read_option<int>("patch", side)); });
  module.def("measure_points", measure_points);
  module.def("choose_origin", find_origin);
  module.def("kmeans", fit_kmeans, "session"_a, "points"_a, "normalisation"_a, "options"_a, "start"_a.none());
  module.def("assign", assign_to_centres);
  module.def("find_nearest", rank_centres);
  module.def("fit_whitening", whiten);
  module.def("read_points", gather_points);
  module.def("pursue", fit_pursuit, "session"_a, "points"_a, "options"_a, "shape"_a.none());
  module.def("assign_by_pursuit", assign_by_pursuit);
  module.def("cluster_spectra", measure_spectra);
  module.def("project_plane", project_points);
  module.def("project_gaussian", project_covariance);
}

}  // namespace julesz::python
