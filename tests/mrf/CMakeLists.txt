julesz_add_tests(mrf_tests
  automatic_test.cpp
  cost_range_test.cpp
  cut_test.cpp
  fusion_test.cpp
  grid_test.cpp
  messages_test.cpp)

julesz_add_tests(local_tests local_test.cpp)
