find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(OpenCVCodecs REQUIRED)
find_package(OpenEXR 3.1 REQUIRED CONFIG)
find_package(PNG 1.6.32 REQUIRED)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)

add_library(julesz_io STATIC
  checkpoint.cpp
  clusters/folder.cpp
  clusters/image_list.cpp
  clusters/map.cpp
  clusters/mapped_file.cpp
  clusters/model_file.cpp
  clusters/open_images.cpp
  clusters/open_matrix.cpp
  clusters/page.cpp
  clusters/palette.cpp
  clusters/render.cpp
  clusters/sheets.cpp
  clusters/table.cpp
  clusters/tiles.cpp
  disparities.cpp
  encode_image.cpp
  exr.cpp
  jpeg_and_netpbm.cpp
  gap_plot.cpp
  lattice_picture.cpp
  lattice_plot.cpp
  lattice_series.cpp
  matrix.cpp
  model_folder.cpp
  npy.cpp
  npy_header.cpp
  plot.cpp
  plot_axis.cpp
  png.cpp
  read_image.cpp
  tiff.cpp
  trace_plot.cpp
  wording.cpp)
add_library(julesz::io ALIAS julesz_io)
target_link_libraries(julesz_io PUBLIC julesz
  PRIVATE $<BUILD_LOCAL_INTERFACE:julesz_internal> $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>
          OpenCVCodecs::OpenCVCodecs OpenEXR::OpenEXR PNG::PNG TIFF::TIFF ZLIB::ZLIB)
