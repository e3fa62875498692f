julesz_add_tests(patch_tests kmeans_test.cpp nearest_test.cpp points_test.cpp whitening_test.cpp)
