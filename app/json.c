#include "app/json.h"

sl_key sl_key_below(const char *parent, const char *name) {
    sl_key key;
    (void)snprintf(key.text, sizeof key.text, "%s%s%s", parent, *parent && name ? "." : "",
                   name ? name : "");
    return key;
}

/* A member's own name may have dots in it. */
static const cJSON *find(const cJSON *json, const char *key) {
    for (const cJSON *item = cJSON_IsObject(json) ? json->child : NULL; item; item = item->next) {
        const size_t length = *item->string == *key ? strlen(item->string) : 0;
        if (length > 0 && strncmp(item->string, key, length) == 0) {
            if (!key[length]) {
                return item;
            }
            if (key[length] == '.' && cJSON_IsObject(item)) {
                return find(item, key + length + 1);
            }
        }
    }
    return NULL;
}

double sl_result_number(const cJSON *json, const char *dotted_key) {
    return cJSON_GetNumberValue(find(json, dotted_key));
}

const char *sl_result_text(const cJSON *json, const char *dotted_key) {
    const char *text = cJSON_GetStringValue(find(json, dotted_key));
    return text ? text : "";
}

const cJSON *sl_result_list(const cJSON *json, const char *dotted_key) {
    const cJSON *list = find(json, dotted_key);
    return cJSON_IsArray(list) ? list->child : NULL;
}

cJSON *sl_json_add(bool *ok, cJSON *parent, const char *key, cJSON *item) {
    if (key ? sl_json_put(parent, key, item) : cJSON_AddItemToArray(parent, item)) {
        return item;
    }
    cJSON_Delete(key ? NULL : item);
    *ok = false;
    return NULL;
}

char *sl_json_string(const char *text) {
    return cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = (char *)text});
}
