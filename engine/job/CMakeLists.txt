proflint_library(job COLD DEPS
  proflint_advisor proflint_compare proflint_proto_snapshot proflint_readers proflint_views
  PkgConfig::re2 PkgConfig::zstd)
