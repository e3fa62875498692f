julesz_add_tests(lattice_tests components_test.cpp run_test.cpp samplers_test.cpp)
