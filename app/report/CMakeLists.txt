add_library(sl_report STATIC chart.c report.c)
target_link_libraries(sl_report PUBLIC sl_app)
sl_embed(sl_report ${CMAKE_CURRENT_SOURCE_DIR}/report.css)
