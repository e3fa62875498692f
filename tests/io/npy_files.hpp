// .npy files, written without the library.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

namespace julesz::testing {

inline std::string file_with(const std::string& header, const std::string& data, char version = 1) {
  return std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

inline std::string file_of(std::string_view type, std::string_view shape, const std::string& data,
                           bool fortran = false) {
  return file_with(
      fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}  \n", type, fortran ? "True" : "False", shape),
      data);
}

template <class T>
std::string raw_bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace julesz::testing
