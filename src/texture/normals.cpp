#include "texture/normals.hpp"

#include "julesz/errors.hpp"
#include "texture/samples.hpp"

namespace julesz {

NormalCoding NormalStyle::coding_in(PixelFormat format) const {
  if (coding.unit == 0 || (coding.zero == 0 && format.bits == 32)) return coding;
  const float half = static_cast<float>(white_of(format)) / 2;
  return {half, half};
}

NormalStyle recognise_normals(const ImageView& map, const Mask& counted, MapKind kind) {
  if (kind == MapKind::kNormals && map.format.channels < 3)
    throw InvalidArgument("a map of normals needs three channels");
  if (kind == MapKind::kPlain || map.format.channels < 3) return {};

  constexpr std::int64_t kSamples = 1 << 12;
  const std::int64_t width = map.size.width;
  const std::int64_t step = sampling_step(map.size, kSamples);
  const auto vector_at = [&](std::int64_t pixel) {
    Eigen::Vector3d vector;
    read_samples(map, pixel * map.format.channels, 1, 3, vector.data());
    return vector;
  };
  std::vector<Eigen::Vector3d> vectors;
  Eigen::Vector3d mean = Eigen::Vector3d::Zero();
  // A surface's slopes have no curl: the one across changes downwards as the one down changes across.
  double curl_terms = 0;
  for (std::int64_t pixel = 0; pixel + width + 1 < map.size.area(); pixel += step) {
    if (counted.size() > 0 &&
        counted(pixel) + counted(pixel + 1) + counted(pixel + width) + counted(pixel + width + 1) < 4)
      continue;
    mean += vectors.emplace_back(vector_at(pixel));
    const Eigen::Vector3d falling = vector_at(pixel + width + 1) - vectors.back();
    const Eigen::Vector3d rising = vector_at(pixel + 1) - vector_at(pixel + width);
    curl_terms += (falling - rising).x() * (falling + rising).y();
  }
  const double count = std::max<double>(static_cast<double>(vectors.size()), 1);
  mean /= count;

  const auto white = static_cast<float>(white_of(map.format));
  const bool is_signed = map.format.bits == 32 && mean.x() + mean.y() < 0.5;
  const NormalCoding coding = is_signed ? NormalCoding{0, 1} : NormalCoding{white / 2, white / 2};
  // Shrinking a map shortens its vectors a little. Some tools leave the blue full, whatever the slope.
  const auto unit_like = std::ranges::count_if(vectors, [&](const Eigen::Vector3d& stored) {
    const Eigen::Vector3d normal = (stored.array() - coding.zero) / coding.unit;
    return normal.z() > 0 && normal.norm() > 0.6 && (normal.norm() < 1.08 || std::abs(normal.z() - 1) < 0.02);
  });
  const Eigen::Vector3d usual = (mean.array() - coding.zero) / coding.unit;
  // In a picture of something lavender, red and green rise and fall together.
  Eigen::Matrix2d scatter = Eigen::Matrix2d::Zero();
  for (const Eigen::Vector3d& stored : vectors)
    scatter += (stored - mean).head<2>() * (stored - mean).head<2>().transpose();
  const double length = std::sqrt(usual.squaredNorm() + scatter.trace() / count / (coding.unit * coding.unit));
  const bool looks_so = static_cast<double>(unit_like) > 0.97 * count && usual.head<2>().norm() < 0.1 &&
                        length > 0.85 && scatter(0, 1) <= 0.8 * std::sqrt(scatter(0, 0) * scatter(1, 1));
  if (kind == MapKind::kAuto && !looks_so) return {};
  return {coding, curl_terms <= 0};
}

}  // namespace julesz
