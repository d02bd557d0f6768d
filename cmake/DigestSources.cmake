# Script: writes OUTPUT, a source file with a digest for each folder of SOURCES, in which the files
# SDK count too. Unlike the bytes of a plugin, these are the same wherever and however it is compiled.

set(shared "")
foreach(source IN LISTS SDK)
  file(SHA256 ${source} digest)
  string(APPEND shared ${digest})
endforeach()

set(families "")
foreach(source IN LISTS SOURCES)
  cmake_path(GET source PARENT_PATH family)
  cmake_path(GET family FILENAME family)
  list(APPEND families ${family})
  file(SHA256 ${source} digest)
  string(APPEND digests_of_${family} ${digest})
  # A family may include another's header.
  file(STRINGS ${source} includes REGEX "^#include \"checkers/")
  foreach(line IN LISTS includes)
    string(REGEX REPLACE "^#include \"([^\"]*)\".*" "\\1" header "${line}")
    file(SHA256 ${CMAKE_CURRENT_LIST_DIR}/../${header} digest)
    string(APPEND digests_of_${family} ${digest})
  endforeach()
endforeach()
list(REMOVE_DUPLICATES families)

set(entries "")
foreach(family IN LISTS families)
  string(SHA256 digest "${shared}${digests_of_${family}}")
  string(APPEND entries "    \"${family}=${digest}\",\n")
endforeach()
file(WRITE ${OUTPUT} "extern const char* const kFamilyDigests[] = {\n${entries}    nullptr};\n")
