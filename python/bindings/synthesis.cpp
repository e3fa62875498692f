#include "julesz/synthesis.hpp"

#include "python/bindings/module.hpp"

namespace julesz::python {
namespace {

constexpr OptionFields<SynthesisOptions> kSynthesisFields([](const auto& field, SynthesisOptions& options) {
  field("preset", options.preset, kSynthesisPresetNames);
  field("seed", options.seed);
});

void fill_texture(Session& session, const Input& exemplar, const Output& texture, const nb::dict& fields) {
  const SynthesisOptions options = kSynthesisFields.read(fields);
  session.run([&](Context& context) { synthesize(context, image_of(exemplar), image_of(texture), options); });
}

}  // namespace

void bind_synthesis(nb::module_& module) {
  module.attr("SYNTHESIS") = kSynthesisFields.defaults();
  module.attr("MAX_TEXTURE_SIDE") = kMaxTextureSide;
  module.def("synthesize", fill_texture);
}

}  // namespace julesz::python
