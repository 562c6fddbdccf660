#include "app/experiment/group.h"

bool sl_group_next(const cJSON *results, sl_group *group) {
    if (group->first_index + group->count == 0) {
        *group = (sl_group){sl_result_list(results, "runs"), 0, 0,
                            sl_result_list(results, "comparisons")};
    }
    for (uint32_t i = 0; i < group->count; i++) {
        group->first = group->first->next;
        group->comparison =
            i > 0 && group->comparison ? group->comparison->next : group->comparison;
    }
    group->first_index += group->count;
    group->count = 0;
    for (const cJSON *run = group->first;
         run && sl_result_number(run, "baseline_run") == group->first_index; run = run->next) {
        group->count++;
    }
    return group->count > 0;
}

bool sl_member_next(sl_group group, sl_member *member) {
    *member = !member->run
                  ? (sl_member){group.first}
                  : (sl_member){member->run->next,
                                member->comparison ? member->comparison->next : group.comparison,
                                member->index + 1};
    return member->index < group.count;
}

bool sl_metric_is_shown(const sl_metric_row *row, sl_group group) {
    for (sl_member member = {0}; sl_member_next(group, &member);) {
        const double value = sl_result_number(member.run, row->key);
        if (!isnan(value) && (value != 0 || !row->hide_zero)) {
            return true;
        }
    }
    return false;
}

sl_run_name sl_name_run(const char *variant, const char *cell) {
    sl_run_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%s%.250s", variant, *cell ? " at " : "", cell);
    return name;
}
