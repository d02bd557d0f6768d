proflint_library(job COLD DEPS
  proflint_advisor proflint_compare proflint_drawing proflint_proto_snapshot proflint_readers
  PkgConfig::zstd)
