find_package(ZLIB REQUIRED)

julesz_add_tests(io_tests encode_image_test.cpp read_image_test.cpp write_file_test.cpp)
target_link_libraries(io_tests PRIVATE julesz::io ZLIB::ZLIB)
