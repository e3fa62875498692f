// Ising and Potts models on square lattices.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "julesz/components.hpp"
#include "julesz/context.hpp"
#include "julesz/image.hpp"

namespace julesz {

/// Each site holds a label. A state's probability is proportional to exp(-beta H).
enum class SpinModel : std::uint8_t {
  kIsing,  ///< H = -coupling sum s s' - field sum s, where label 0 is s = +1 and label 1 is s = -1.
  kPotts,  ///< H = -coupling (bonds with equal labels) - field (sites with label 0).
};

enum class LatticeSampler : std::uint8_t {
  kGibbs,         ///< Checkerboard heat bath.
  kSwendsenWang,  ///< Needs no field, a coupling that is not negative, and at most `kMaxComponentSites` sites.
};

enum class LatticeStart : std::uint8_t {
  kUp,       ///< Every label is 0.
  kRandom,   ///< Each label is drawn alone.
  kOrdered,  ///< Every label is 0, or 1 if the field is negative. Below the critical point a run would stay against it.
};

inline constexpr int kMaxStates = 256;
inline constexpr int kMaxLatticeSide = 1 << 30;
/// For two states; with more, an eighth of it. Sides count as rounded up to 32 across and 2 down.
inline constexpr std::int64_t kMaxLatticeSites = std::int64_t{1} << 37;
inline constexpr int kMaxLattices = 65535;
inline constexpr std::int64_t kMaxSweeps = std::int64_t{1} << 43;
/// For beta times the coupling, and beta times the field.
inline constexpr double kMaxInteraction = 50;

struct LatticeOptions {
  SpinModel model = SpinModel::kIsing;
  int states = 2;  ///< Potts's q. Ising has 2.
  Size size;
  Edges edges = Edges::kPeriodic;
  double coupling = 1;
  double field = 0;
  std::vector<double> betas;  ///< Inverse temperatures, none negative.
  int replicas = 1;           ///< Independent lattices at each. Lattice i has `betas[i / replicas]`.
  LatticeSampler sampler = LatticeSampler::kGibbs;
  LatticeStart start = LatticeStart::kOrdered;
  std::int64_t burn_in = 0;        ///< Sweeps before those that are measured.
  std::int64_t sweeps = 1000;      ///< Sweeps after the burn-in; each visits every site once.
  std::int64_t measure_every = 1;  ///< Measures after every this many of them; 0 means never.
  std::uint64_t seed = 0;          ///< Equal seeds give equal labels on every device and at any thread count.

  [[nodiscard]] int lattices() const { return static_cast<int>(betas.size()) * replicas; }
  [[nodiscard]] std::int64_t total_sweeps() const { return burn_in + sweeps; }
  /// How many times each lattice has been measured after `done` sweeps, burn-in included.
  [[nodiscard]] std::int64_t measurements_after(std::int64_t done) const {
    return measure_every == 0 || done < burn_in ? 0 : (done - burn_in) / measure_every;
  }
  bool operator==(const LatticeOptions&) const = default;
};

/// One measurement of one lattice, for each site.
struct Observation {
  double energy = 0;  ///< H, with the field's part.
  /// Ising: the mean spin, with its sign. Potts: (q f - 1) / (q - 1), where f is the commonest label's share.
  double magnetisation = 0;

  bool operator==(const Observation&) const = default;
};

/// A run at any point: all that is needed to go on with it. Set `options` to begin one, and raise
/// `options.sweeps` to lengthen one.
struct LatticeRun {
  LatticeOptions options;
  std::int64_t sweeps_done = 0;  ///< Burn-in included.
  /// Every lattice's labels, packed; empty until the run starts. Use `read_labels` and `write_labels`.
  std::vector<std::uint32_t> packed_labels;
  std::vector<Observation> series;  ///< [measurement][lattice]

  [[nodiscard]] bool finished() const { return !packed_labels.empty() && sweeps_done == options.total_sweeps(); }
  bool operator==(const LatticeRun&) const = default;
};

/// Each throws InvalidArgument, naming what is wrong. The second also checks the run's parts against each other.
void validate(const LatticeOptions& options);
void validate(const LatticeRun& run);

/// Reasons for `advance` to return early. It looks at them some ten times a second, between sweeps.
struct Pause {
  Seconds after = Seconds::max();
  const std::atomic<bool>* when = nullptr;
};

struct AdvanceSummary {
  std::int64_t sweeps = 0;   ///< Made by this call.
  Seconds elapsed{};         ///< The whole call.
  Seconds device_elapsed{};  ///< Sweeps and measurements, without transfers of labels.
};

/// Runs on to the end, or to a pause. However a run is cut up, and on whichever devices, it gives the same bytes.
/// Throws InvalidArgument, OutOfMemory, Cancelled or DeviceError, and then leaves `run` as it was.
AdvanceSummary advance(Context& context, LatticeRun& run, const Pause& pause = {});

/// Fills `labels` with whole rows of one lattice of a started run, from `first_row` on.
void read_labels(const LatticeRun& run, int lattice, int first_row, std::span<std::uint8_t> labels);

/// Sets such rows. In a run that has not started, this replaces `options.start`, and all other labels are 0.
void write_labels(LatticeRun& run, int lattice, int first_row, std::span<const std::uint8_t> labels);

/// The clusters that a Swendsen-Wang sweep would next draw on one lattice, as `label_components` gives them.
/// Throws InvalidArgument if that sampler would refuse the model.
std::vector<std::uint32_t> find_clusters(Context& context, const LatticeRun& run, int lattice);

}  // namespace julesz
