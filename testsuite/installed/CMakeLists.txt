cmake_minimum_required(VERSION 3.13)
project(first C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(octavo REQUIRED IMPORTED_TARGET octavo)

add_executable(first first.c)
target_link_libraries(first PkgConfig::octavo)
