find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

add_executable(julesz-bench copy_rate.cpp cut_workloads.cpp kmeans_workloads.cpp lattice_workloads.cpp local_workloads.cpp
  main.cpp measurement.cpp message_workloads.cpp pebbles.cpp pursuit_workloads.cpp report.cpp texture_workloads.cpp)
# Only the engine is timed, and optimising the rest fully would slow the build.
target_compile_options(julesz-bench PRIVATE -O1)
target_link_libraries(julesz-bench PRIVATE julesz julesz_internal CLI11::CLI11 nlohmann_json::nlohmann_json)
if(JULESZ_WITH_CUDA)
  target_link_libraries(julesz-bench PRIVATE CUDA::cudart)
endif()
