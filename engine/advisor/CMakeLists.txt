proflint_library(advisor COLD DEPS proflint_host proflint_rules absl::btree PkgConfig::re2)

file(GLOB packs CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/rules/*.yaml)
proflint_compile_yaml(proflint_advisor BuiltInPacks ${packs})
