cmake_minimum_required(VERSION 3.25)

file(STRINGS include/julesz/version.hpp version_line REGEX "kVersion")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(julesz VERSION ${version} DESCRIPTION "Statistical image models on CPU and CUDA" LANGUAGES CXX)

option(JULESZ_CUDA "Build the CUDA kernels if nvcc is found" ON)
option(JULESZ_IO "Build the image codecs and the julesz command, which need OpenCV" ON)
option(JULESZ_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(JULESZ_WARNINGS_AS_ERRORS "Stop at any compiler warning" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Toolchain)

add_subdirectory(src)
add_subdirectory(kernels)
if(JULESZ_IO)
  add_subdirectory(src/io)
  add_subdirectory(apps)
endif()
if(JULESZ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
