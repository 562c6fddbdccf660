#include "gpu/projector.h"

#include "gpu/view.h"

enum { LIST_BINDING = 2, CACHE_BINDING, TINTS = 7 };
enum { SPLAT_SCALE = 3, SHADING, LAYER_HEAT, FIRST_TINT }; /* locations */

bool sl_projector_init(sl_projector *projector, const sl_gpu *gpu, const char *source,
                       const sl_pool *pool, sl_error *error) {
    const GladGLContext *gl = &gpu->gl;
    projector->caches = projector->caches && pool->sh_degree > 0;
    char defines[64];
    (void)snprintf(defines, sizeof defines, "#define SH_DEGREE %u\n#define SH_CACHE %d\n",
                   pool->sh_degree, projector->caches);
    const GLuint program = projector->program =
        sl_gl_program(gl, defines, &(sl_shader){GL_COMPUTE_SHADER, source}, 1, error);
    if (!program) {
        return false;
    }
    gl->ProgramUniform3f(program, LAYER_HEAT, sl_overdraw_heat(1, 0), sl_overdraw_heat(1, 1),
                         sl_overdraw_heat(1, 2));
    for (uint32_t level = 0; level < TINTS; level++) {
        gl->ProgramUniform3f(program, FIRST_TINT + (GLint)level, sl_level_tint(level, 0),
                             sl_level_tint(level, 1), sl_level_tint(level, 2));
    }
    return true;
}

void sl_projector_free(sl_projector *projector, sl_gpu *gpu) {
    if (projector->caches) {
        sl_colour_cache_free(gpu);
    }
    SL_GPU_DELETE_PROGRAMS(gpu, projector->program);
    SL_GPU_RELEASE(gpu, &projector->view, &projector->steps);
}

bool sl_projector_begin(sl_projector *projector, const sl_gpu_user *user,
                        const sl_draw_request *request, sl_windows windows, uint32_t groups,
                        uint32_t indices, sl_error *error) {
    sl_gpu *gpu = user->gpu;
    const GladGLContext *gl = user->gl;
    const sl_gpu_view view = sl_gpu_view_make(request->view, request->pool);
    if (!sl_gpu_fit(gpu, &projector->view, sizeof view, error) ||
        (projector->caches && !sl_colour_cache_fit(gpu, user->max_buffer, error))) {
        return false;
    }
    sl_gl_write(gl, projector->view.name, 0, sizeof view, &view);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, 0, projector->view.name);
    gl->ProgramUniform1f(projector->program, SPLAT_SCALE, request->splat_scale);
    gl->ProgramUniform1ui(projector->program, SHADING, request->shading);
    sl_window_bind_count(gl, &gpu->store->lists[request->list.copy].count);
    return sl_windows_plan(gpu, windows, groups, indices, &projector->steps, error);
}

void sl_projector_run(const sl_projector *projector, const sl_gpu_user *user, sl_list list,
                      sl_windows windows, uint32_t index) {
    const GladGLContext *gl = user->gl;
    const sl_gpu_list *held = &user->gpu->store->lists[list.copy];
    gl->UseProgram(projector->program);
    sl_window_bind_count(gl, &held->count);
    sl_window_select(gl, SL_WINDOW, windows, index);
    sl_window_bind(gl, LIST_BINDING, &held->items, windows, index);
    sl_pool_copy_bind_infos(user->gpu);
    if (projector->caches) {
        gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, CACHE_BINDING,
                           user->gpu->store->colours.entries.name);
    }
    gl->BindBuffer(GL_DISPATCH_INDIRECT_BUFFER, projector->steps.name);
    sl_pool_copy_dispatch(user->gpu, user->max_buffer, sl_window_step(index));
}
