julesz_add_tests(kernel_tests
  canvas_test.cpp exponential_test.cpp maps_test.cpp marginals_test.cpp nearest_test.cpp patch_grid_test.cpp
  patchwork_test.cpp phases_test.cpp random_test.cpp responses_test.cpp textons_test.cpp)
