find_package(fmt REQUIRED)
find_package(OpenCVCodecs REQUIRED)
find_package(TIFF REQUIRED)

add_library(julesz_io STATIC decoding_plan.cpp encode_image.cpp matrix.cpp read_image.cpp)
add_library(julesz::io ALIAS julesz_io)
target_link_libraries(julesz_io PUBLIC julesz PRIVATE julesz_internal OpenCVCodecs::OpenCVCodecs TIFF::TIFF)
