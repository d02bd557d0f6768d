proflint_library(drawing DEPS proflint_views)
