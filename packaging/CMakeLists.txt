install(FILES proflint.1 DESTINATION share/man/man1)
install(FILES completion.sh DESTINATION share/bash-completion/completions RENAME proflint)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/proflint RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION share/doc/proflint)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The proflint authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_PACKAGE_DESCRIPTION
  "Reads a profile of TensorFlow, JAX, PyTorch, TFLite, ONNX Runtime or Nsight
Systems, and says what wastes time, how much a fix saves, where and how.")
include(CPack)
