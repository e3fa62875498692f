julesz_add_tests(vision_tests stereo_test.cpp)
