# Writes the manual's sections whose heading starts with "Keys" as C++ literals, for `spillway schema`.
# The build runs this same file as a script, so that an edit of the manual needs no new configuration.

if(CMAKE_SCRIPT_MODE_FILE)
  cmake_minimum_required(VERSION 3.22)
  file(GLOB pages ${docs}/*.md)
  set(entries "")
  foreach(page ${pages})
    file(READ ${page} text)
    string(FIND "${text}" "# Keys" start)
    while(start GREATER_EQUAL 0)
      string(SUBSTRING "${text}" ${start} -1 text)
      string(FIND "${text}" "\n#" end)
      string(SUBSTRING "${text}" 0 ${end} section)
      string(APPEND entries "R\"manual(${section})manual\",\n")
      string(SUBSTRING "${text}" 1 -1 text)
      string(FIND "${text}" "# Keys" start)
    endwhile()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "@entries@" @ONLY)
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
set(output ${PROJECT_BINARY_DIR}/generated/manual_keys.inc)
add_custom_command(OUTPUT ${output} DEPENDS ${pages} ${CMAKE_CURRENT_LIST_FILE} VERBATIM
  COMMAND ${CMAKE_COMMAND} -Ddocs=${PROJECT_SOURCE_DIR}/docs -Doutput=${output} -P ${CMAKE_CURRENT_LIST_FILE})
target_sources(spillway_commands PRIVATE ${output})
