// Arithmetic that compiles for the host and for CUDA, and gives the same bits on both.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

// Rules must be inlined: a copy left out of line would be compiled for one instruction set and shared by all.
#ifdef __CUDACC__
#define JULESZ_RULE __host__ __device__ __forceinline__
#else
#define JULESZ_RULE inline __attribute__((always_inline))
#endif

#if defined(__CUDA_ARCH__)
#define JULESZ_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define JULESZ_UNROLL
#else
#define JULESZ_UNROLL _Pragma("GCC unroll 16")
#endif

namespace julesz {

// These take values, because device code cannot bind a reference to a constant as std::min does.
template <class T>
JULESZ_RULE constexpr T smaller(T a, T b) {
  return a < b ? a : b;
}

template <class T>
JULESZ_RULE constexpr T larger(T a, T b) {
  return a > b ? a : b;
}

/// Choices as functions, so that a rule can make them in each lane of a vector.
template <class T>
JULESZ_RULE constexpr T if_less(T a, T b, T then, T otherwise) {
  return a < b ? then : otherwise;
}

template <class T>
JULESZ_RULE constexpr T if_equal(T a, T b, T then, T otherwise) {
  return a == b ? then : otherwise;
}

template <class T>
JULESZ_RULE constexpr T clamped(T value, T low, T high) {
  return smaller(larger(value, low), high);
}

template <class T>
JULESZ_RULE constexpr T ceil_div(T amount, std::type_identity_t<T> unit) {
  return (amount + unit - 1) / unit;
}

template <class T>
JULESZ_RULE constexpr T round_up(T amount, std::type_identity_t<T> unit) {
  return ceil_div(amount, unit) * unit;
}

/// `index` on a circle of `length` places.
JULESZ_RULE int wrapped(int index, int length) {
  if (static_cast<unsigned>(index) < static_cast<unsigned>(length)) return index;
  const int remainder = index % length;
  return remainder < 0 ? remainder + length : remainder;
}

JULESZ_RULE int next_on_circle(int index, int length) { return index + 1 == length ? 0 : index + 1; }
JULESZ_RULE int previous_on_circle(int index, int length) { return (index == 0 ? length : index) - 1; }

/// The nearest integer in [low, high], which lie within 2^22 of zero. Ties go to the even one.
JULESZ_RULE int round_within(float value, int low, int high) {
  // Beside this number floats are one apart, so the sum's low bits are the rounded value.
  constexpr float kAnchor = 1.5F * (1 << 23);
  const float sum = clamped(value, static_cast<float>(low), static_cast<float>(high)) + kAnchor;
  return std::bit_cast<int>(sum) - std::bit_cast<int>(float{kAnchor});
}

/// Calls `body` with whichever of `kChoices` equals `value`, as a compile-time constant.
template <int... kChoices, class Body>
void with_constant(int value, const Body& body) {
  ((value == kChoices ? body(std::integral_constant<int, kChoices>{}) : void()), ...);
}

}  // namespace julesz
