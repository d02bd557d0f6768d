proflint_library(show COLD DEPS proflint_print proflint_views PkgConfig::re2)
