#pragma once

struct CUstream_st;

namespace julesz {

#ifdef JULESZ_WITH_CUDA
inline constexpr bool kHasCuda = true;
#else
inline constexpr bool kHasCuda = false;
#endif

/// Where a kernel is launched. Naming it needs no CUDA header.
struct Stream {
  CUstream_st* handle = nullptr;
  int multiprocessors = 0;
};

}  // namespace julesz
