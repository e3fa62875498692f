#include "texture/device_model.hpp"

namespace julesz {
namespace {

Buffer<std::int16_t> share_values(Scheduler& scheduler, const Layer& layer) {
  return scheduler.share(std::span(layer.values.data(), layer.values.size()));
}

Canvas canvas_in(const Buffer<std::int16_t>& values, const Layer& layer) {
  Canvas canvas = layer.canvas;
  canvas.values = values.data();
  return canvas;
}

}  // namespace

std::int64_t Demands::bytes() const {
  auto total = static_cast<std::int64_t>(std::span(phases.drifts).size_bytes());
  for (const Layer& layer : given)
    total += std::ssize(layer.values) * std::int64_t{sizeof(std::int16_t)} + layer.present.size();
  return total;
}

DeviceModel::DeviceModel(Scheduler& scheduler, const TextureModel& host_model)
    : host(host_model), drifts_(scheduler.share(std::span(host.layout.phases().drifts))) {
  for (int level = 0; const Layer& layer : host.pyramid) {
    const AllowedCorners& allowed = host.allowed[level++];
    levels_.push_back({share_values(scheduler, layer), scheduler.share(std::span(allowed.nearest)),
                       scheduler.share(std::span(allowed.spread))});
  }
  for (const Layer& band : host.bands) bands_.push_back(share_values(scheduler, band));
}

Canvas DeviceModel::band(int level) const { return canvas_in(bands_[level], host.bands[level]); }

Canvas DeviceModel::exemplar(int level) const { return canvas_in(levels_[level].values, host.pyramid[level]); }

Corners DeviceModel::corners(int level) const {
  const Size size = host.pyramid[level].size();
  return {{size.width - kPatchSide, size.height - kPatchSide}, levels_[level].nearest.data()};
}

PatchSample DeviceModel::sample(int level, int limit, const StepDraws& random) const {
  return host.allowed[level].sample(exemplar(level), levels_[level].spread.data(), limit,
                                    random.draws(Purpose::kExemplarSample));
}

DeviceDemands::DeviceDemands(Scheduler& scheduler, const Demands& host_demands)
    : host(host_demands), drifts_(scheduler.share(std::span(host.phases.drifts))) {
  for (const Layer& layer : host.given) {
    levels_.push_back(
        {share_values(scheduler, layer), scheduler.share(std::span(layer.present.data(), layer.present.size()))});
  }
}

std::optional<ImposeValues> DeviceDemands::imposing(const Canvas& canvas, int level) const {
  const int index = level - host.finest_given;
  if (index < 0 || index >= std::ssize(levels_)) return {};
  return ImposeValues{canvas, canvas_in(levels_[index].values, host.given[index]), levels_[index].present.data(),
                      host.first_lane, host.end_lane};
}

}  // namespace julesz
