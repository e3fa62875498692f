find_package(CLI11 2.1 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

# A subcommand registers itself, so listing its file here is all that it needs.
set(commands
  commands/cluster.cpp
  commands/cluster/options.cpp
  commands/cluster/report.cpp
  commands/devices.cpp
  commands/inpaint.cpp
  commands/lattice.cpp
  commands/lattice/checkpoints.cpp
  commands/lattice/options.cpp
  commands/lattice/report.cpp
  commands/remap.cpp
  commands/solve.cpp
  commands/solve/files.cpp
  commands/solve/options.cpp
  commands/solve/report.cpp
  commands/stereo.cpp
  commands/synth.cpp
  commands/texture/inputs.cpp
  commands/texture/jobs.cpp
  commands/texture/options.cpp
  commands/texture/outputs.cpp
  commands/texture/preview.cpp
  commands/texture/report.cpp)

add_executable(julesz_command
  main.cpp arguments.cpp command.cpp interruption.cpp invocation.cpp terminal.cpp ${commands})
set_target_properties(julesz_command PROPERTIES OUTPUT_NAME julesz)
# Parsing and printing take no time to run, and much to optimise.
target_compile_options(julesz_command PRIVATE -O1)
target_include_directories(julesz_command PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(julesz_command
  PRIVATE julesz::io julesz_build_flags CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
