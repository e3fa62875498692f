// Pictures cross in lists, whose arrays the caller keeps alive. An exemplar is its maps, its mask and its guide.
#include "julesz/synthesis.hpp"

#include "julesz/inpainting.hpp"
#include "julesz/metamers.hpp"
#include "python/bindings/module.hpp"

namespace julesz::python {
namespace {

constexpr OptionFields<MapOptions> kMapFields([](const auto& field, MapOptions& options) {
  field("kind", options.kind, kMapKindNames);
  field("weight", options.weight);
});

constexpr OptionFields<SynthesisOptions> kSynthesisFields([](const auto& field, SynthesisOptions& options) {
  field("preset", options.preset, kSynthesisPresetNames);
  field("seed", options.seed);
  field("novelty", options.novelty);
  field("symmetry", options.symmetry, kSymmetryNames);
  field("even_lighting", options.even_lighting);
  field("find_rows", options.find_rows);
  field("guide_strength", options.guide_strength);
  field("gaps", options.trace_gaps);
});

constexpr OptionFields<InpaintingOptions> kInpaintingFields([](const auto& field, InpaintingOptions& options) {
  field("seed", options.seed);
  field("tile", options.tile);
  field("rim", options.rim);
  field("find_rows", options.find_rows);
});

constexpr OptionFields<GapOptions> kGapFields([](const auto& field, GapOptions& options) {
  field("levels", options.levels);
  field("seed", options.seed);
  field("symmetry", options.symmetry, kSymmetryNames);
  field("even_lighting", options.even_lighting);
  field("kind", options.kind, kMapKindNames);
});

/// Absent for None.
ImageView picture_of(nb::handle array) { return array.is_none() ? ImageView{} : image_of(nb::cast<Input>(array)); }

MutableImageView canvas_of(nb::handle array) {
  return array.is_none() ? MutableImageView{} : image_of(nb::cast<Output>(array));
}

auto vector_of(nb::handle items, const auto& convert) {
  std::vector<decltype(convert(items))> converted;
  for (const nb::handle item : items) converted.push_back(convert(item));
  return converted;
}

Exemplar exemplar_of(nb::handle parts) {
  return {vector_of(parts[0], picture_of), picture_of(parts[1]), picture_of(parts[2])};
}

template <class Options>
Options read_with_maps(const OptionFields<Options>& own, const nb::dict& fields) {
  Options options = own.read(fields);
  options.maps = vector_of(fields["maps"], [](nb::handle map) { return kMapFields.read(nb::cast<nb::dict>(map)); });
  return options;
}

nb::object describe_rhythm(const Rhythm& rhythm) { return nb::make_tuple(rhythm.period, rhythm.angle); }
nb::object describe_step_gap(const StepGap& step) { return nb::make_tuple(step.level, step.gap); }

nb::object fill_texture(Session& session, nb::handle given, nb::handle maps, const nb::dict& fields, nb::handle sources,
                        nb::handle guide) {
  const SynthesisOptions options = read_with_maps(kSynthesisFields, fields);
  const std::vector<Exemplar> exemplars = vector_of(given, exemplar_of);
  const Texture texture{vector_of(maps, canvas_of), canvas_of(sources), picture_of(guide)};
  const SynthesisSummary summary =
      session.run([&](Context& context) { return synthesize(context, exemplars, texture, options); });
  return record("levels"_a = summary.levels, "strips"_a = summary.strips,
                "rows"_a = list_of(summary.rows, describe_rhythm), "gaps"_a = list_of(summary.gaps, describe_step_gap),
                "seconds"_a = summary.elapsed.count());
}

void fill_from_sources(Session& session, const Input& sources, nb::handle given, const Output& texture,
                       const nb::dict& fields) {
  const MapKind kind = kMapFields.read(fields).kind;
  const std::vector<ImageView> maps = vector_of(given, picture_of);
  session.run([&](Context& context) { follow_sources(context, image_of(sources), maps, image_of(texture), kind); });
}

nb::object fill_hole(Session& session, nb::handle given, nb::handle maps, const nb::dict& fields, nb::handle marked) {
  const InpaintingOptions options = read_with_maps(kInpaintingFields, fields);
  const Exemplar image = exemplar_of(given);
  const ImageView hole = picture_of(marked);
  const std::vector<MutableImageView> filled = vector_of(maps, canvas_of);
  const InpaintingSummary summary =
      session.run([&](Context& context) { return inpaint(context, image, hole, filled, options); });
  return record("filled"_a = summary.filled, "levels"_a = summary.levels,
                "rows"_a = list_of(summary.rows, describe_rhythm), "seconds"_a = summary.elapsed.count());
}

nb::list find_gaps(Session& session, nb::handle given, const Input& texture, const nb::dict& fields) {
  const GapOptions options = kGapFields.read(fields);
  const std::vector<Exemplar> exemplars = vector_of(given, exemplar_of);
  return list_of(
      session.run([&](Context& context) { return measure_gaps(context, exemplars, image_of(texture), options); }),
      [](const LevelGap& gap) { return nb::make_tuple(gap.level, gap.mean, gap.worst, gap.floor); });
}

}  // namespace

void bind_synthesis(nb::module_& module) {
  module.attr("GAPS") = kGapFields.defaults();
  module.attr("INPAINTING") = kInpaintingFields.defaults();
  module.attr("MAP") = kMapFields.defaults();
  module.attr("SYNTHESIS") = kSynthesisFields.defaults();
  module.attr("MAX_TEXTURE_SIDE") = kMaxTextureSide;
  module.def("synthesize", fill_texture, "session"_a, "exemplars"_a, "maps"_a, "options"_a, "sources"_a.none(),
             "guide"_a.none());
  module.def("follow_sources", fill_from_sources);
  module.def("inpaint", fill_hole, "session"_a, "image"_a, "filled"_a, "options"_a, "hole"_a.none());
  module.def("measure_gaps", find_gaps);
}

}  // namespace julesz::python
