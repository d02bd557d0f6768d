proflint_library(names DEPS proflint_io proflint_model)

file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/rules/names/*.yaml)
list(REMOVE_ITEM files rules/names/common.yaml)
proflint_compile_yaml(proflint_names BuiltInNamesFiles ${files} rules/names/common.yaml)
