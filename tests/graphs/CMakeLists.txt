julesz_add_tests(graph_tests
  bounds_test.cpp
  exactness_test.cpp
  gaussian_test.cpp
  grid_route_test.cpp
  solve_test.cpp)
