#include <fmt/compile.h>

#include "io/write_file.hpp"
#include "julesz/lattice_io.hpp"

namespace julesz {

void write_series(const std::filesystem::path& path, const LatticeRun& run, const std::atomic<bool>* cancel) {
  constexpr std::size_t kPieceBytes = 1 << 20;
  validate(run);
  const LatticeOptions& options = run.options;
  std::vector<std::string> names;
  names.reserve(options.lattices());
  for (int lattice = 0; lattice < options.lattices(); ++lattice) {
    names.push_back(fmt::format("{},{}", options.betas[lattice / options.replicas], lattice % options.replicas));
  }

  const auto produce = [&](const Append& append) {
    fmt::memory_buffer text;
    text.append(std::string_view("sweep,beta,replica,energy,magnetisation\n"));
    for (std::int64_t row = 0; row < std::ssize(run.series); ++row) {
      const std::int64_t sweep = options.burn_in + (row / options.lattices() + 1) * options.measure_every;
      // Adding zero turns -0 into 0.
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},{}\n"), sweep, names[row % options.lattices()],
                     run.series[row].energy + 0.0, run.series[row].magnetisation + 0.0);
      if (text.size() < kPieceBytes) continue;
      append(std::as_bytes(std::span(text.data(), text.size())));
      text.clear();
    }
    append(std::as_bytes(std::span(text.data(), text.size())));
  };
  write_in_pieces(path, produce, cancel);
}

}  // namespace julesz
