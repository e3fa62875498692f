#include <fmt/format.h>

#include <algorithm>

#include "julesz/errors.hpp"
#include "lattice/layout.hpp"

namespace julesz {
namespace {

void require_rows(Size size, int first_row, std::int64_t labels) {
  if (first_row >= 0 && labels % size.width == 0 && first_row + labels / size.width <= size.height) return;
  throw InvalidArgument(fmt::format("{} labels from row {} on are not whole rows of a {}x{} lattice", labels, first_row,
                                    size.width, size.height));
}

}  // namespace

void read_labels(const LatticeRun& run, int lattice, int first_row, std::span<std::uint8_t> labels) {
  require_lattice(run, lattice);
  require_rows(run.options.size, first_row, std::ssize(labels));
  const SpinPlanes spins = planes_of(run.options);
  const std::uint32_t* words = &run.packed_labels[spins.plane_words() * 2 * lattice];
  auto label = labels.begin();
  with_bits(spins, [&](auto bits) {
    for (int y = first_row; label != labels.end(); ++y) {
      for (int x = 0; x < spins.width; ++x) *label++ = label_in<bits>(words, spins.slot<bits>(x, y));
    }
  });
}

void write_labels(LatticeRun& run, int lattice, int first_row, std::span<const std::uint8_t> labels) {
  validate(run.options);
  require_rows(run.options.size, first_row, std::ssize(labels));
  if (!labels.empty() && std::ranges::max(labels) >= run.options.states) {
    throw InvalidArgument(
        fmt::format("labels must be below {}, and one is {}", run.options.states, std::ranges::max(labels)));
  }
  const SpinPlanes spins = planes_of(run.options);
  if (run.packed_labels.empty() && lattice >= 0 && lattice < spins.lattices)
    run.packed_labels.resize(spins.total_words());
  require_lattice(run, lattice);
  std::uint32_t* words = &run.packed_labels[spins.plane_words() * 2 * lattice];
  auto label = labels.begin();
  with_bits(spins, [&](auto bits) {
    for (int y = first_row; label != labels.end(); ++y) {
      for (int x = 0; x < spins.width; ++x) {
        const Slot slot = spins.slot<bits>(x, y);
        words[slot.word] ^= static_cast<std::uint32_t>(*label++ ^ label_in<bits>(words, slot)) << slot.shift;
      }
    }
  });
}

}  // namespace julesz
