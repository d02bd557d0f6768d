proflint_library(advisor COLD DEPS proflint_host proflint_rules)
