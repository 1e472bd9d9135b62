# Tells CMake what a program needs in order to use TARGET, which is the library NAME. The installed
# package and the amalgamation share this.
function(octavo_describe target name includes)
  set(directories "${includes}")
  set(libraries Octavo::octavo)
  if(name STREQUAL "octavo")
    set(libraries "")
    if(NOT WIN32 AND NOT EMSCRIPTEN)
      set(libraries -pthread)
    endif()
  elseif(name STREQUAL "toolbox")
    set(libraries Octavo::mac)
  endif()
  if(NOT name STREQUAL "octavo")
    set(directories "${includes}/octavo/${name}")
  endif()
  if(name MATCHES "mac|toolbox|zone")
    list(APPEND directories "${includes}/octavo/${name}-lowercase")
  endif()
  if(name STREQUAL "mac")
    set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_OPTIONS
                 $<$<COMPILE_LANG_AND_ID:C,GNU,Clang,AppleClang>:-Wno-multichar>
                 $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-Wno-multichar>)
  endif()

  # As system headers they are searched after a project's own, which may have the same names.
  set_target_properties(${target} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${directories}"
    INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "${directories}"
    INTERFACE_LINK_LIBRARIES "${libraries}")
endfunction()
