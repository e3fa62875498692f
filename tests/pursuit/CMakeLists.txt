julesz_add_tests(pursuit_tests coder_test.cpp projection_test.cpp pursuit_test.cpp spectra_test.cpp)
