julesz_add_tests(patch_tests points_test.cpp)
