proflint_library(report COLD DEPS
  proflint_drawing proflint_print proflint_proto_advice proflint_proto_overview PkgConfig::re2)
target_compile_definitions(proflint_report PRIVATE PROFLINT_VERSION="${PROJECT_VERSION}")

proflint_embed_page(proflint_report page.inc html/page.html STYLES html/style.css html/timeline.css
  SCRIPTS html/dom.js html/tables.js html/steps.js html/heat.js html/memory.js html/flame.js
  html/scene.js html/paint.js html/pane.js html/overlays.js html/gestures.js html/search.js
  html/below.js html/timeline.js html/findings.js html/page.js)
