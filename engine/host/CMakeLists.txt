proflint_library(host COLD
  DEPS proflint_proto_snapshot proflint_rules proflint_sql proflint_views Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
# Plugins may load from this prefix. A wheel's is a temporary folder, which anyone could make again.
set(prefix $<IF:$<BOOL:${SKBUILD}>,/usr/local,${CMAKE_INSTALL_PREFIX}>)
target_compile_definitions(proflint_host PRIVATE
  BOOST_DLL_USE_STD_FS
  PROFLINT_CHECKER_DIR="${PROFLINT_CHECKER_DIR}"
  PROFLINT_PYTHON_DIR="${PROFLINT_PYTHON_DIR}"
  PROFLINT_RULE_DIR="${PROFLINT_RULE_DIR}"
  PROFLINT_INSTALL_PREFIX="${prefix}")
