sl_test(detail)
target_link_libraries(test_detail PRIVATE sl_report PkgConfig::BASE64 PkgConfig::WEBP)
sl_test(report)
