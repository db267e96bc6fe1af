# What is installed, and CPack's packages of it.
include(GNUInstallDirs)
set(data_dir ${CMAKE_INSTALL_DATADIR}/mpitrace)

install(TARGETS mpitrace)
# Under this name the program stands in for Tachyon. The link has a folder of its own, so that it
# hides the real Tachyon only from those who put that folder on their PATH.
set(stand_in_dir ${CMAKE_INSTALL_LIBEXECDIR}/mpitrace)
file(RELATIVE_PATH stand_in_to_bin ${CMAKE_INSTALL_FULL_LIBEXECDIR}/mpitrace ${CMAKE_INSTALL_FULL_BINDIR})
file(CREATE_LINK ${stand_in_to_bin}/mpitrace ${CMAKE_CURRENT_BINARY_DIR}/tachyon SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tachyon DESTINATION ${stand_in_dir})
# The build folder has such a link too.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/mpitrace)
file(CREATE_LINK ../../mpitrace ${PROJECT_BINARY_DIR}/libexec/mpitrace/tachyon SYMBOLIC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/scenes ${PROJECT_SOURCE_DIR}/slurm ../study
        DESTINATION ${data_dir} USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
# The manual links to ../scenes.
file(RELATIVE_PATH doc_to_data ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/mpitrace)
file(CREATE_LINK ${doc_to_data}/scenes ${CMAKE_CURRENT_BINARY_DIR}/scenes SYMBOLIC)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/scenes TYPE DOC)
install(FILES completion.bash RENAME mpitrace
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
file(CREATE_LINK mpitrace.1 ${CMAKE_CURRENT_BINARY_DIR}/mpitrace-study.1 SYMBOLIC)
install(FILES mpitrace.1 ${CMAKE_CURRENT_BINARY_DIR}/mpitrace-study.1
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

file(RELATIVE_PATH bin_to_data ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR})
configure_file(mpitrace-study.sh mpitrace-study @ONLY)
install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/mpitrace-study TYPE BIN)

# The module file names the prefix, which `cmake --install --prefix` gives only at that time.
get_filename_component(launcher_dir "${MPIEXEC_EXECUTABLE}" DIRECTORY)
set(module_file ${CMAKE_CURRENT_BINARY_DIR}/modulefile)
install(CODE "
  set(version [[${PROJECT_VERSION}]])
  set(description [[${PROJECT_DESCRIPTION}]])
  set(launcher_dir [[${launcher_dir}]])
  set(bin_dir [[${CMAKE_INSTALL_BINDIR}]])
  set(man_dir [[${CMAKE_INSTALL_MANDIR}]])
  set(data_dir [[${data_dir}]])
  get_filename_component(prefix \"\${CMAKE_INSTALL_PREFIX}\" ABSOLUTE)
  configure_file([[${CMAKE_CURRENT_SOURCE_DIR}/modulefile.in]] [[${module_file}]] @ONLY)"
  COMPONENT Module)
install(FILES ${module_file} RENAME ${PROJECT_VERSION}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/modulefiles/mpitrace COMPONENT Module)

set(CPACK_GENERATOR DEB)
# The package goes to /usr, and so needs no module file.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The mpitrace authors" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION "Renders scenes and animations across MPI ranks, and reports their timings.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ffmpeg, python3-matplotlib")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME mpitrace-${PROJECT_VERSION})
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/__pycache__/" "/\\.mypy_cache/"
    "^${PROJECT_SOURCE_DIR}/(build[^/]*/|[^/]*-study/|[^/]*\\.(exr|ppm|png)$)")
include(CPack)
