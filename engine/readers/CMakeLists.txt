# Links the libraries of every reader folder, so a new format needs only its line in registry.cc.
proflint_add_subdirectories(*)
get_directory_property(folders SUBDIRECTORIES)
set(readers)
foreach(folder IN LISTS folders)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  list(APPEND readers ${targets})
endforeach()

proflint_library(readers COLD DEPS proflint_analysis proflint_io ${readers})
