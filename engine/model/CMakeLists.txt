proflint_library(model DEPS proflint_base proflint::plugin)
