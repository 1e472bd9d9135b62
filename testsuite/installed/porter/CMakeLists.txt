# A porter's project: on the installed package, or on a copy of the amalgamation if VENDORED names one.
cmake_minimum_required(VERSION 3.21)
project(porter C)

if(VENDORED)
  add_subdirectory(${VENDORED} octavo)
else()
  find_package(Octavo 1.0 REQUIRED COMPONENTS toolbox bsd)
endif()

add_executable(scribe ../../../doc/examples/scribe.c)
target_link_libraries(scribe Octavo::toolbox)

add_executable(tour tour.c)
target_link_libraries(tour Octavo::toolbox Octavo::bsd)
if(NOT APPLE)
  target_link_libraries(tour Octavo::zone)
endif()

if(EMSCRIPTEN)
  target_link_options(scribe PRIVATE -sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME)
  target_link_options(tour PRIVATE -sALLOW_MEMORY_GROWTH -sEXIT_RUNTIME)
elseif(WIN32)
  add_custom_command(TARGET tour POST_BUILD COMMAND_EXPAND_LISTS
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_RUNTIME_DLLS:tour> $<TARGET_FILE:tour>
            $<TARGET_FILE_DIR:tour>)
endif()
