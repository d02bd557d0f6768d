proflint_library(report COLD DEPS
  proflint_model proflint_print proflint_views proflint_proto_advice proflint_proto_overview PkgConfig::re2)
target_compile_definitions(proflint_report PRIVATE PROFLINT_VERSION="${PROJECT_VERSION}")

proflint_embed_page(proflint_report page.inc html/page.html STYLES html/style.css SCRIPTS html/dom.js
  html/tables.js html/steps.js html/memory.js html/timeline.js html/flame.js html/page.js)
