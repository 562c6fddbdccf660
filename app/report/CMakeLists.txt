find_file(SPLATLOOM_CHART_JS chart.min.js REQUIRED PATHS /usr/share /usr/local/share
          PATH_SUFFIXES javascript/chart.js DOC "Chart.js 3, which every report carries")

add_library(sl_report STATIC compare.c data.c export.c export_tables.c export_traces.c html.c results.c
                             summary.c table.c trace.c verdicts.c)
target_link_libraries(sl_report PUBLIC sl_jobs PRIVATE PkgConfig::ZLIB)
set(texts budget.js charts.js frames.js main.js map.js page.js report.css series.js tables.js)
list(TRANSFORM texts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
sl_embed(sl_report ${SPLATLOOM_CHART_JS} ${texts})
