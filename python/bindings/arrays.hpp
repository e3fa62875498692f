// Arrays as the engine's views, and results as NumPy arrays. The Python layer has settled each type, order and place.
#pragma once

#include <nanobind/ndarray.h>

#include <span>
#include <utility>
#include <vector>

#include "julesz/errors.hpp"
#include "julesz/image.hpp"

namespace julesz::python {

namespace nb = nanobind;
using namespace nb::literals;

using Input = nb::ndarray<nb::ro, nb::c_contig>;
using Output = nb::ndarray<nb::c_contig>;

template <class T>
bool holds(const auto& array) {
  return array.dtype() == nb::dtype<T>();
}

/// Empty for None.
template <class T>
std::span<const T> values_of(const Input& array) {
  if (!array.is_valid()) return {};
  if (!holds<T>(array)) throw nb::type_error("an array has the wrong dtype");
  return {static_cast<const T*>(array.data()), array.size()};
}

template <class T>
std::vector<T> copy_of(const Input& array) {
  const std::span values = values_of<T>(array);
  return {values.begin(), values.end()};
}

int side_of(const auto& array, std::size_t axis) {
  if (axis >= array.ndim()) return 1;
  if (!std::in_range<int>(array.shape(axis))) throw InvalidArgument("an array has an axis of 2^31 values or more");
  return static_cast<int>(array.shape(axis));
}

Size size_of(const auto& array) { return {side_of(array, 1), side_of(array, 0)}; }

auto image_of(const auto& array) {
  return BasicImageView<std::remove_pointer_t<decltype(array.data())>>{
      array.data(), size_of(array), {side_of(array, 2), array.dtype().bits}};
}

/// Keeps `value` until Python has done with it.
template <class T>
nb::capsule owner_of(T value) {
  return {new T(std::move(value)), [](void* owned) noexcept { delete static_cast<T*>(owned); }};
}

/// Flat, and with no copy.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  T* const data = values.data();
  const std::size_t size = values.size();
  return nb::ndarray<nb::numpy>(data, {size}, owner_of(std::move(values)), {}, nb::dtype<T>()).cast();
}

/// A dict, from `"name"_a = value`.
template <class... Fields>
nb::object record(Fields&&... fields) {
  return nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(std::forward<Fields>(fields)...);
}

nb::list list_of(auto&& items, const auto& convert) {
  nb::list list;
  for (auto& item : items) list.append(convert(item));
  return list;
}

}  // namespace julesz::python
