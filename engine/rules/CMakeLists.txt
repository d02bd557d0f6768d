proflint_library(rules COLD DEPS proflint_io proflint_model)
