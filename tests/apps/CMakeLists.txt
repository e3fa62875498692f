find_package(nlohmann_json 3.11 REQUIRED)

julesz_add_tests(command_tests
  cluster_test.cpp lattice_test.cpp main_test.cpp material_test.cpp solve_test.cpp stereo_test.cpp synth_test.cpp)
target_link_libraries(command_tests PRIVATE julesz::io nlohmann_json::nlohmann_json)
target_compile_definitions(command_tests PRIVATE "JULESZ_COMMAND=\"$<TARGET_FILE:julesz_command>\"")
add_dependencies(command_tests julesz_command)
