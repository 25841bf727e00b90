# What goes into the Python package beside its modules, when pip builds it.

# Until auditwheel has packed the libraries, they are found where they were at the build.
set_target_properties(spillway PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS spillway DESTINATION spillway/bin)

# This is no entry point in pyproject.toml, since a package without the program must not hide one
# that is installed elsewhere.
install(PROGRAMS cmake/launcher DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME spillway)
