# nvcc refuses a host compiler that is newer than itself: 13.0 takes GCC 15 at most. Unless the user has named one, or
# nvcc's default serves, this sets CMAKE_CUDA_HOST_COMPILER to the newest g++ that does. It compiles only the .cu files.

if(CMAKE_CUDA_HOST_COMPILER OR DEFINED ENV{CUDAHOSTCXX} OR CMAKE_CUDA_COMPILER_LOADED)
  return()
endif()

set(nvcc_probe ${CMAKE_CUDA_COMPILER} --preprocess --x=cu /dev/null)
execute_process(COMMAND ${nvcc_probe} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
if(status EQUAL 0)
  return()
endif()

function(julesz_nvcc_accepts result compiler)
  execute_process(COMMAND ${nvcc_probe} --compiler-bindir=${compiler} RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(host_compiler NAMES g++-15 g++-14 g++-13 g++-12 g++ VALIDATOR julesz_nvcc_accepts NO_CACHE)
if(NOT host_compiler)
  message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} works with no g++ that was found. CUDA 13.0 needs one of GCC 12 to 15 "
    "beside GCC 16. Install one, or name one with -DCMAKE_CUDA_HOST_COMPILER=PATH, or build for the CPU alone with "
    "-DJULESZ_CUDA=OFF.")
endif()
set(CMAKE_CUDA_HOST_COMPILER ${host_compiler} CACHE FILEPATH "The compiler that nvcc gives host code to" FORCE)
