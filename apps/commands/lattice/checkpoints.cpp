#include "apps/commands/lattice/checkpoints.hpp"

#include <fmt/format.h>

#include "apps/interruption.hpp"
#include "julesz/errors.hpp"
#include "julesz/lattice_io.hpp"

namespace julesz::app {
namespace {

namespace fs = std::filesystem;

class Paused : public Cancelled {
 public:
  Paused(const LatticeRun& run, const fs::path& path)
      : message_(fmt::format("interrupted after {} of {} sweeps; go on with --resume '{}'", run.sweeps_done,
                             run.options.total_sweeps(), path.native())) {}

  [[nodiscard]] const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

}  // namespace

AdvanceSummary advance_with_checkpoints(Context& context, LatticeRun& run, const fs::path& path, Seconds interval) {
  // Saving at once claims the name, so that a second run is refused before it could replace this one's work.
  const bool claimed = !fs::exists(path);
  if (claimed) save_checkpoint(path, run);

  AdvanceSummary total;
  do {
    AdvanceSummary part;
    try {
      part = advance(context, run, {.after = interval, .when = &interrupted()});
    } catch (...) {
      // A checkpoint with no work in it would only be in the way of a second try.
      if (std::error_code ignored; claimed && run.packed_labels.empty())
        fs::remove(fs::canonical(path, ignored), ignored);
      throw;
    }
    total.sweeps += part.sweeps;
    total.elapsed += part.elapsed;
    total.device_elapsed += part.device_elapsed;
    save_checkpoint(path, run);
    if (interrupted()) throw Paused(run, path);
  } while (!run.finished());
  return total;
}

}  // namespace julesz::app
