// Prints the paths of the plugins that the library finds.
#include <splatloom/splatloom.h>

int main() {
    sl_error error;
    sl_context *context = sl_context_create(nullptr, &error);
    sl_plugin_file file;
    for (uint32_t i = 0; context && sl_context_plugin(context, i, &file); i++) {
        puts(file.plugin ? file.path : file.refusal);
    }
    sl_context_destroy(context);
}
