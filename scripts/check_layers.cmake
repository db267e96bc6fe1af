# Fails if a source file includes a header of a layer that it may not use. The libraries' links keep
# calls between layers in order, but not types and inline functions. docs/architecture.md has the
# layers.
#
#   cmake -DROOT=FOLDER -P check_layers.cmake
cmake_minimum_required(VERSION 3.20)

# A path belongs to the first layer whose pattern it matches.
set(layers scene readers tracer transport program master worker)
set(scene_paths "^common/(base|image|math|scene)/")
set(readers_paths "^common/formats/")
set(tracer_paths "^worker/(kernel|render|shade)/")
set(transport_paths "^common/(mpi|protocol)/|^mpi(-ext)?\\.h$")
set(program_paths "^master/main\\.cpp$")
set(master_paths "^master/")
set(worker_paths "^worker/")

set(readers_uses scene)
set(tracer_uses scene)
set(transport_uses scene)
set(master_uses scene readers transport)
set(worker_uses scene tracer transport)
set(program_uses scene transport master worker)

function(find_layer path result)
  set(${result} "" PARENT_SCOPE)
  foreach(layer IN LISTS layers)
    if(path MATCHES "${${layer}_paths}")
      set(${result} ${layer} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/common/* ${ROOT}/master/* ${ROOT}/worker/*)
list(FILTER files INCLUDE REGEX "\\.(cpp|h)$")
foreach(file IN LISTS files)
  find_layer(${file} own)
  if(NOT own)
    message(SEND_ERROR "${file} is in no layer")
  endif()
  file(STRINGS ${ROOT}/${file} lines REGEX "^#include ")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include [\"<]([^\">]+).*" "\\1" header "${line}")
    find_layer(${header} used)
    if(used AND NOT used STREQUAL own AND NOT used IN_LIST ${own}_uses)
      message(SEND_ERROR "${file} includes ${header}, but the ${own} layer may not use ${used}")
    elseif(header MATCHES "^mpi|^common/mpi/calls" AND NOT file MATCHES "^common/mpi/")
      message(SEND_ERROR "${file} includes ${header}, but only common/mpi may call MPI")
    endif()
  endforeach()
endforeach()
