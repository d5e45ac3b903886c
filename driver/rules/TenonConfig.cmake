# find_package(Tenon) gives the command Tenon::tenon, and the libraries Tenon::runtime and
# Tenon::vulkan, which its kernels link.
if(TARGET Tenon::tenon)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)
get_filename_component(_tenon_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_executable(Tenon::tenon IMPORTED)
set_target_properties(Tenon::tenon PROPERTIES IMPORTED_LOCATION "${_tenon_root}/bin/tenon")

add_library(Tenon::runtime STATIC IMPORTED)
set_target_properties(Tenon::runtime PROPERTIES
  IMPORTED_LOCATION "${_tenon_root}/lib/libtenon_runtime.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_tenon_root}/include"
  INTERFACE_LINK_LIBRARIES "Threads::Threads;m")

add_library(Tenon::vulkan STATIC IMPORTED)
set_target_properties(Tenon::vulkan PROPERTIES
  IMPORTED_LOCATION "${_tenon_root}/lib/libtenon_vulkan.a"
  INTERFACE_LINK_LIBRARIES "Tenon::runtime;stdc++;${CMAKE_DL_LIBS}")

unset(_tenon_root)
