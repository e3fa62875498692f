find_package(ZLIB REQUIRED)

julesz_add_tests(io_tests
  checkpoint_test.cpp cluster_io_test.cpp encode_image_test.cpp lattice_io_test.cpp npy_test.cpp plot_test.cpp
  point_files_test.cpp read_image_test.cpp uai_test.cpp trace_plot_test.cpp write_file_test.cpp)
target_link_libraries(io_tests PRIVATE julesz::io ZLIB::ZLIB)
