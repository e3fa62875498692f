// A vector of signed or floating-point lanes that rules can treat as one number.
// Highway includes this once for each instruction set.
#if defined(JULESZ_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_LANES_INL
#undef JULESZ_LANES_INL
#else
#define JULESZ_LANES_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// As with `Word`, nothing here may be always_inline, and the loops that use it are marked HWY_FLATTEN.
template <class T>
struct Lanes {
  using Tag = hn::ScalableTag<T>;
  static constexpr int kCount = static_cast<int>(hn::MaxLanes(Tag()));
  hn::Vec<Tag> vector;

  Lanes() = default;
  explicit Lanes(hn::Vec<Tag> lanes) : vector(lanes) {}
  explicit Lanes(T value) : vector(hn::Set(Tag(), value)) {}

  static Lanes load(const T* from) { return Lanes(hn::LoadU(Tag(), from)); }
  void store(T* to) const { hn::StoreU(vector, Tag(), to); }
};

template <class T>
Lanes<T> operator+(const Lanes<T>& a, const Lanes<T>& b) {
  return Lanes<T>(hn::Add(a.vector, b.vector));
}
template <class T>
Lanes<T> operator-(const Lanes<T>& a, const Lanes<T>& b) {
  return Lanes<T>(hn::Sub(a.vector, b.vector));
}
template <class T>
Lanes<T> operator*(const Lanes<T>& a, const Lanes<T>& b) {
  return Lanes<T>(hn::Mul(a.vector, b.vector));
}
template <class T>
Lanes<T> operator/(const Lanes<T>& a, const Lanes<T>& b) {
  return Lanes<T>(hn::Div(a.vector, b.vector));
}
template <class T>
Lanes<T> operator<<(const Lanes<T>& a, int bits) {
  return Lanes<T>(hn::ShiftLeftSame(a.vector, bits));
}
template <class T>
Lanes<T> operator>>(const Lanes<T>& a, int bits) {
  return Lanes<T>(hn::ShiftRightSame(a.vector, bits));
}
template <class T>
Lanes<T> smaller(Lanes<T> a, Lanes<T> b) {
  return Lanes<T>(hn::Min(a.vector, b.vector));
}
template <class T>
Lanes<T> larger(Lanes<T> a, Lanes<T> b) {
  return Lanes<T>(hn::Max(a.vector, b.vector));
}

template <class T>
Lanes<T> if_less(Lanes<T> a, Lanes<T> b, Lanes<T> then, Lanes<T> otherwise) {
  return Lanes<T>(hn::IfThenElse(hn::Lt(a.vector, b.vector), then.vector, otherwise.vector));
}
template <class T>
Lanes<T> if_equal(Lanes<T> a, Lanes<T> b, Lanes<T> then, Lanes<T> otherwise) {
  return Lanes<T>(hn::IfThenElse(hn::Eq(a.vector, b.vector), then.vector, otherwise.vector));
}

inline Lanes<std::int32_t> bits_of(const Lanes<float>& value) {
  return Lanes<std::int32_t>(hn::BitCast(Lanes<std::int32_t>::Tag(), value.vector));
}
inline Lanes<float> float_with_bits(const Lanes<std::int32_t>& bits) {
  return Lanes<float>(hn::BitCast(Lanes<float>::Tag(), bits.vector));
}
inline Lanes<float> to_float(const Lanes<std::int32_t>& value) {
  return Lanes<float>(hn::ConvertTo(Lanes<float>::Tag(), value.vector));
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
