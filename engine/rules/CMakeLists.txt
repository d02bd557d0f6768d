proflint_library(rules COLD DEPS proflint_names)
