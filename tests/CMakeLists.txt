find_package(GTest REQUIRED)
include(GoogleTest)

# Adds a GoogleTest program. Tests with "Gpu" in their suite's name get the label "gpu", and the rest "cpu".
function(julesz_add_tests name)
  add_executable(${name} ${ARGN})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_link_libraries(${name} PRIVATE julesz julesz_internal GTest::gmock GTest::gtest_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} NO_PRETTY_VALUES TEST_FILTER "-*Gpu*.*" PROPERTIES TIMEOUT 120 LABELS cpu)
  gtest_discover_tests(${name} NO_PRETTY_VALUES TEST_FILTER "*Gpu*.*" PROPERTIES TIMEOUT 600 LABELS gpu)
endfunction()

add_subdirectory(runtime)
if(JULESZ_IO)
  add_subdirectory(apps)
  add_subdirectory(io)
endif()
