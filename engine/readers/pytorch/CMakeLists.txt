proflint_library(readers_pytorch DEPS proflint_readers_common proflint_readers_json PkgConfig::re2)
# Compiled in a batch, these hot loops run a tenth slower.
set_target_properties(proflint_readers_pytorch PROPERTIES UNITY_BUILD OFF)
