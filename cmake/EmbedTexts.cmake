# Script: writes OUTPUT from TEMPLATE, in which @texts@ is {"path", "text"} for each of FILES.

cmake_policy(VERSION 3.22)
set(texts "")
foreach(file IN LISTS FILES)
  file(READ ${file} text)
  file(RELATIVE_PATH path ${ROOT} ${file})
  string(APPEND texts "{\"${path}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(READ ${TEMPLATE} template)
string(REPLACE "@texts@" "${texts}" source "${template}")
file(WRITE ${OUTPUT} "${source}")
