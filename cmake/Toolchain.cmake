# Compilers and their flags. Defines JULESZ_WITH_CUDA and the target julesz_build_flags.

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "julesz needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
    "Name a newer one in CXX, and configure again with --fresh. docs/building.md says where to get one.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_program(JULESZ_CCACHE ccache)
if(JULESZ_CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${JULESZ_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${JULESZ_CCACHE})
endif()

# Fused multiply-adds would make floats differ between instruction sets. There is no -march either:
# Highway picks the instruction set at run time. -fno-trapping-math changes no value, and lets clamps vectorise.
add_library(julesz_build_flags INTERFACE)
set(cxx_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-trapping-math)
set(cuda_flags -lineinfo --fmad=false --expt-relaxed-constexpr -Xptxas=--warn-on-spills,--warn-on-local-memory-usage
  -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-ffp-contract=off)
if(JULESZ_WARNINGS_AS_ERRORS)
  list(APPEND cxx_flags -Werror)
  list(APPEND cuda_flags --Werror=all-warnings -Xcompiler=-Werror)
endif()
target_compile_options(julesz_build_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")

set(JULESZ_WITH_CUDA OFF)
if(JULESZ_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
  if(CMAKE_CUDA_COMPILER)
    set(JULESZ_WITH_CUDA ON)
  endif()
endif()

if(JULESZ_WITH_CUDA)
  # PTX for 75 and 90 lets the driver compile for any card from Turing on.
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80-real;90" CACHE STRING "GPU architectures to compile for")
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  include(CudaHostCompiler)
  enable_language(CUDA)
  # CMake would add the host compiler's own folders to each link, and so link with its older libstdc++.
  set(CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES ${CMAKE_CUDA_HOST_IMPLICIT_LINK_DIRECTORIES})
  find_package(CUDAToolkit 13 REQUIRED)
  # The newest that nvcc 13.0 reads. Headers that a .cu file includes keep to it.
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_EXTENSIONS OFF)
else()
  message(STATUS "julesz: building for the CPU only")
endif()
