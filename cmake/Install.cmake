# `cmake --install`, and the Debian package that `cpack` makes of the same files.

include(GNUInstallDirs)

# Libraries outside the system's folders, such as a cluster's modules, are still found afterwards.
set_target_properties(spillway PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS spillway)

install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY docs inputs jobs notebooks DESTINATION ${CMAKE_INSTALL_DOCDIR} USE_SOURCE_PERMISSIONS)

set(data ${CMAKE_INSTALL_DATADIR})
install(FILES completions/spillway.bash DESTINATION ${data}/bash-completion/completions RENAME spillway)
install(FILES completions/spillway.fish DESTINATION ${data}/fish/vendor_completions.d)
# zsh looks in one folder under /usr, and in another under any other prefix.
install(CODE "set(zsh_script \"${PROJECT_SOURCE_DIR}/completions/spillway.zsh\")
              set(zsh_folder \"${data}/zsh\")")
install(CODE [[
  set(functions site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES "/usr$")
    set(functions vendor-completions)
  endif()
  cmake_path(ABSOLUTE_PATH zsh_folder BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  file(INSTALL "${zsh_script}" DESTINATION "${zsh_folder}/${functions}" RENAME _spillway)]])

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The spillway authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "fluid and stencil simulations larger than GPU memory")
set(CPACK_PACKAGE_DESCRIPTION "Streams a simulation's state through a GPU, or runs it on the CPU,
alone or under MPI. Results are HDF5 files that ParaView opens.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS paraview)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
