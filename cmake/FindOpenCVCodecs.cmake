# Defines the target OpenCVCodecs::OpenCVCodecs: OpenCV's core and imgcodecs modules.
# Debian ships OpenCV's own CMake files only with the whole of OpenCV, which is several times larger.

find_path(OpenCVCodecs_INCLUDE_DIR opencv2/imgcodecs.hpp PATH_SUFFIXES opencv4)
find_library(OpenCVCodecs_CORE_LIBRARY opencv_core)
find_library(OpenCVCodecs_IMGCODECS_LIBRARY opencv_imgcodecs)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenCVCodecs
  REQUIRED_VARS OpenCVCodecs_IMGCODECS_LIBRARY OpenCVCodecs_CORE_LIBRARY OpenCVCodecs_INCLUDE_DIR
  REASON_FAILURE_MESSAGE "install libopencv-imgcodecs-dev, or build julesz with JULESZ_IO=OFF for the engine alone")

if(OpenCVCodecs_FOUND AND NOT TARGET OpenCVCodecs::OpenCVCodecs)
  add_library(OpenCVCodecs::OpenCVCodecs INTERFACE IMPORTED)
  target_include_directories(OpenCVCodecs::OpenCVCodecs INTERFACE ${OpenCVCodecs_INCLUDE_DIR})
  target_link_libraries(OpenCVCodecs::OpenCVCodecs
    INTERFACE ${OpenCVCodecs_IMGCODECS_LIBRARY} ${OpenCVCodecs_CORE_LIBRARY})
endif()
