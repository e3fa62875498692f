julesz_add_tests(physics_tests distribution_test.cpp rare_event_test.cpp strip_test.cpp theory_test.cpp)
