#pragma once
#include <cstdlib>
#include <string>
namespace julesz {
inline double tune(const char* name, double usual) {
  const char* v = std::getenv(name);
  return v ? std::atof(v) : usual;
}
inline std::string tune_text(const char* name, std::string usual) {
  const char* v = std::getenv(name);
  return v ? v : usual;
}
}  // namespace julesz
