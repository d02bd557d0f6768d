# Script: writes OUTPUT, a source file that exports a digest of the files SOURCES. Unlike the bytes
# of a plugin, it is the same wherever and however those are compiled.

set(digests "")
foreach(source IN LISTS SOURCES)
  file(SHA256 ${source} digest)
  string(APPEND digests ${digest})
endforeach()
string(SHA256 digest "${digests}")
file(WRITE ${OUTPUT} "extern \"C\" [[gnu::visibility(\"default\")]] const char* proflint_source_digest() {
  return \"${digest}\";
}
")
