# Builds examples/aot from the archive alone.
cmake_minimum_required(VERSION 3.16)
project(aot CXX)
find_package(Tenon REQUIRED)

get_filename_component(root "${CMAKE_CURRENT_SOURCE_DIR}/../../.." ABSOLUTE)
file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/examples/aot")

function(add_example program kernel runtime)
  set(script "${root}/examples/aot/matmul.tir")
  add_custom_command(
    OUTPUT examples/aot/${kernel}.o examples/aot/${kernel}.h
    COMMAND Tenon::tenon build "${script}" --symbol ${kernel} ${ARGN} -o examples/aot/${kernel}.o
    DEPENDS "${script}")
  add_executable(${program} "${root}/examples/aot/${program}.cc" examples/aot/${kernel}.o)
  target_include_directories(${program} PRIVATE "${CMAKE_BINARY_DIR}" "${root}")
  target_link_libraries(${program} ${runtime})
endfunction()

add_example(on_cpu matmul Tenon::runtime --cpu x86-64-v2,x86-64-v3,x86-64-v4)
add_example(on_vulkan gpu_matmul Tenon::vulkan --cpu x86-64 --gpu portable)
