# The Python package. pip builds it through pyproject.toml. From any other build,
# `cmake --install BUILD --component python --prefix FOLDER` makes the same package in FOLDER.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 3.1 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(TBB REQUIRED)

# From Python 3.12 on, one module serves every later version.
nanobind_add_module(_core STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  bindings/clustering.cpp
  bindings/devices.cpp
  bindings/inference.cpp
  bindings/lattice.cpp
  bindings/module.cpp
  bindings/options.cpp
  bindings/session.cpp
  bindings/synthesis.cpp)
target_include_directories(_core PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_core PRIVATE julesz julesz_build_flags)
# The work is in the engine, and optimising the bindings fully would only slow their build.
target_compile_options(_core PRIVATE -O1)
get_directory_property(nanobind_library BUILDSYSTEM_TARGETS)
list(FILTER nanobind_library INCLUDE REGEX nanobind)
target_compile_options(${nanobind_library} PRIVATE -O1)
set_target_properties(_core ${nanobind_library} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# The lint checks whatever has a compile command.
set_target_properties(${nanobind_library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# A process has one libstdc++.so, and NumPy or PyTorch may have loaded one that is older than GCC 16's.
set(own_libstdcxx -static-libstdc++ LINKER:--exclude-libs,ALL)
target_link_options(_core PRIVATE ${own_libstdcxx} LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/bindings/exports.map)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/lib)

add_custom_target(python_package DEPENDS _core $<TARGET_NAME_IF_EXISTS:julesz_command>)
set(in_package COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _core DESTINATION julesz ${in_package})
install(FILES _julesz_command.py DESTINATION . ${in_package})
if(NOT SKBUILD)
  install(DIRECTORY julesz DESTINATION . ${in_package} PATTERN __pycache__ EXCLUDE)
endif()

# The package carries the engine's shared libraries, under names of its own: a process loads only one library of each
# name, and another package may need a newer one.
cmake_path(GET Python_EXECUTABLE PARENT_PATH python_programs)
find_program(JULESZ_PATCHELF patchelf HINTS ${python_programs} REQUIRED)
set(installed [[$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/julesz]])
set(renamings)
macro(julesz_bundle file name)
  file(REAL_PATH ${file} real_file)
  install(FILES ${real_file} DESTINATION julesz/lib RENAME julesz-${name} ${in_package})
  julesz_patch(lib/julesz-${name} "--set-soname julesz-${name}")
  string(APPEND renamings " --replace-needed ${name} julesz-${name}")
endmacro()

function(julesz_patch file edits)
  install(CODE "execute_process(COMMAND [[${JULESZ_PATCHELF}]] ${edits} \"${installed}/${file}\" COMMAND_ERROR_IS_FATAL ANY)"
    ${in_package})
endfunction()

foreach(library fmt::fmt hwy::hwy TBB::tbb)
  get_target_property(type ${library} TYPE)
  if(type STREQUAL SHARED_LIBRARY)
    get_target_property(file ${library} LOCATION)
    julesz_bundle(${file} $<TARGET_SONAME_FILE_NAME:${library}>)
  endif()
endforeach()
if(JULESZ_WITH_CUDA)
  julesz_bundle(${CUDA_cudart_LIBRARY} libcudart.so.${CUDAToolkit_VERSION_MAJOR})
endif()
julesz_patch($<TARGET_FILE_NAME:_core> "${renamings}")

if(JULESZ_IO)
  install(TARGETS julesz_command DESTINATION julesz/bin ${in_package})
  if(SKBUILD)
    julesz_patch(bin/julesz "${renamings}")
    target_link_options(julesz_command PRIVATE ${own_libstdcxx})
    set_target_properties(julesz_command PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  endif()
endif()
