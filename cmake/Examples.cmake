# Writes the files of inputs/ as C++ literals, for `spillway example`.

function(embed_examples target)
  file(GLOB files LIST_DIRECTORIES false CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/inputs/*.*)
  list(FILTER files INCLUDE REGEX "/[A-Za-z0-9_-]+\\.[A-Za-z0-9.]+$")  # No editor's leavings.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(entries "")
  foreach(path ${files})
    cmake_path(GET path FILENAME name)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
    string(APPEND entries "{\"${name}\", \"${bytes}\"sv},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/shipped_inputs.inc CONTENT "@entries@" @ONLY)
  target_include_directories(${target} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
