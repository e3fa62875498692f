# With CMAKE_UNITY_BUILD, the C++ files of each folder compile as one: most of a small file's time goes to the standard
# headers. So two files of one folder cannot define the same name, even in their unnamed namespaces.

function(julesz_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)
  get_target_property(base ${target} SOURCE_DIR)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${base})
    # Highway has such a file include itself once for each instruction set, so it stays alone.
    file(STRINGS ${source} includes_itself REGEX "HWY_TARGET_INCLUDE")
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # So do the subcommands, which all use the same few names.
    if(NOT includes_itself AND NOT group STREQUAL commands)
      set_property(SOURCE ${source} TARGET_DIRECTORY ${target} PROPERTY UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

function(julesz_group_targets_under directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    julesz_group_by_folder(${target})
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    julesz_group_targets_under(${subdirectory})
  endforeach()
endfunction()

julesz_group_targets_under(${PROJECT_SOURCE_DIR})
