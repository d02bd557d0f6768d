proflint_library(analysis DEPS proflint_model)
