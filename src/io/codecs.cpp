#include "io/codecs.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

// cv::imdecode and cv::imencode, as the linker names them.
constexpr const char* kDecodeSymbol = "_ZN2cv8imdecodeERKNS_11_InputArrayEi";
constexpr const char* kEncodeSymbol =
    "_ZN2cv8imencodeERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
    "RKNS_11_InputArrayERSt6vectorIhSaIhEERKSB_IiSaIiEE";

void* require_loaded(void* address) {
  if (address == nullptr) throw Error(fmt::format("cannot load OpenCV's image codecs: {}", dlerror()));
  return address;
}

Codecs load_codecs() {
  void* const library = require_loaded(dlopen(JULESZ_CODECS_SONAME, RTLD_LAZY));
  return {reinterpret_cast<decltype(Codecs::decode)>(require_loaded(dlsym(library, kDecodeSymbol))),
          reinterpret_cast<decltype(Codecs::encode)>(require_loaded(dlsym(library, kEncodeSymbol)))};
}

}  // namespace

const Codecs& codecs() {
  static const Codecs loaded = load_codecs();
  return loaded;
}

}  // namespace julesz
