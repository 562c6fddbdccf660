sl_test(classic_policies)
sl_test(missing_detail)
sl_test(motion)
sl_test(replay)
