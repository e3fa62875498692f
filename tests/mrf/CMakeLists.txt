julesz_add_tests(mrf_tests
  grid_test.cpp
  messages_test.cpp)
