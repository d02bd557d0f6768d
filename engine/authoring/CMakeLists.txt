# What `proflint rules` does: tests, documents and starts rules.
proflint_library(authoring COLD DEPS proflint_advisor proflint_job proflint_print proflint_readers)
