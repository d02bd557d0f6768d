proflint_library(io
  DEPS proflint_base PkgConfig::archive PkgConfig::isal PkgConfig::yaml PkgConfig::zstd)
