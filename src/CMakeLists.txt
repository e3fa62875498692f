find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(TBB REQUIRED)

# What code needs to see the engine's private headers: the engine itself, its tests and the benchmarks.
add_library(julesz_internal INTERFACE)
target_include_directories(julesz_internal INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(julesz_internal INTERFACE julesz_build_flags Eigen3::Eigen fmt::fmt)
# Eigen would otherwise block its sums by the cache size, and so round differently on each processor.
target_compile_definitions(julesz_internal INTERFACE EIGEN_NO_CPUID)

add_library(julesz STATIC
  io/read_uai.cpp
  io/write_file.cpp
  io/write_uai.cpp
  lattice/advance.cpp
  lattice/components.cpp
  lattice/labels.cpp
  lattice/observation.cpp
  lattice/sampler.cpp
  lattice/validation.cpp
  runtime/buffer_pool.cpp
  runtime/context.cpp
  runtime/cpu_backend.cpp
  runtime/device_choice.cpp
  runtime/gpu_memory.cpp
  runtime/host_memory.cpp
  runtime/image.cpp
  runtime/instruction_sets.cpp
  runtime/scheduler.cpp
  runtime/workers.cpp)
add_library(julesz::julesz ALIAS julesz)
target_include_directories(julesz PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(julesz INTERFACE cxx_std_23)
target_link_libraries(julesz PRIVATE $<BUILD_LOCAL_INTERFACE:julesz_internal> fmt::fmt hwy::hwy TBB::tbb)
target_compile_definitions(julesz PRIVATE
  # Highway's emulated vectors are the "scalar" instruction set. Only the sets in instruction_sets.cpp are compiled.
  HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE4|HWY_NEON|HWY_EMU128))"
  HWY_COMPILE_ALL_ATTAINABLE)

if(JULESZ_WITH_CUDA)
  target_sources(julesz PRIVATE runtime/cuda_backend.cpp runtime/cuda_probe.cu)
  target_compile_definitions(julesz_internal INTERFACE JULESZ_WITH_CUDA)
  target_link_libraries(julesz PRIVATE CUDA::cudart)
else()
  target_sources(julesz PRIVATE runtime/no_cuda.cpp)
endif()
