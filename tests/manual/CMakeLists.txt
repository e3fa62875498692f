# Installs the build, and runs the examples of these pages against that copy.
foreach(page command-line cpp)
  add_test(NAME Manual.${page}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-page ${PROJECT_SOURCE_DIR}/docs/${page}.md ${PROJECT_BINARY_DIR})
  set_tests_properties(Manual.${page} PROPERTIES LABELS cpu TIMEOUT 300 RESOURCE_LOCK install_manifest
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}${CMAKE_CXX_COMPILER_ARG1};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endforeach()
