proflint_library(print COLD DEPS proflint_base PkgConfig::re2)
