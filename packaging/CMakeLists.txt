# Octavo's amalgamation, for add_subdirectory. It has the targets of the installed package, as static
# libraries. Only those that a project uses are built.
cmake_minimum_required(VERSION 3.15)
project(Octavo C)

option(OCTAVO_CHECKING "Build Octavo as the checking allocator" OFF)

if(CMAKE_C_SIMULATE_ID STREQUAL "MSVC" OR NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "Octavo's sources need gcc or clang, and on Windows MinGW-w64. With MSVC, use its DLLs: see building.md.")
endif()

include(usage.cmake)

function(octavo_add name stem)
  add_library(${stem} STATIC EXCLUDE_FROM_ALL ${stem}.c)
  add_library(Octavo::${name} ALIAS ${stem})
  octavo_describe(${stem} ${name} "${CMAKE_CURRENT_SOURCE_DIR}/include")
  get_target_property(directories ${stem} INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(libraries ${stem} INTERFACE_LINK_LIBRARIES)
  target_include_directories(${stem} SYSTEM PRIVATE ${directories})
  set_target_properties(${stem} PROPERTIES LINK_LIBRARIES "${libraries}" C_STANDARD 11 C_EXTENSIONS ON)
endfunction()

octavo_add(octavo octavo)
octavo_add(mac octavo-mac)
octavo_add(toolbox octavo-toolbox)
octavo_add(bsd octavo-bsd)
if(NOT APPLE)
  octavo_add(zone octavo-zone)
  target_link_libraries(octavo-zone INTERFACE octavo-bsd) # for reallocf
endif()

target_compile_definitions(octavo PRIVATE OCT_CHECKING=$<BOOL:${OCTAVO_CHECKING}>)
