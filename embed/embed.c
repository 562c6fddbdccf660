#include "app/config.h"
#include "app/settings.h"
#include "embed/state.h"
#include "present.frag.h"
#include "screen.vert.h"

#include <splatloom/embed.h>
#include <stdlib.h>

/* GL has a flag for each kind of error, and a lost context never runs out of them. */
enum { MAX_PENDING_ERRORS = 8 };

struct sl_embed {
    sl_embed_params params; /* only its functions outlive `create` */
    sl_gl_driver driver;
    sl_gl_state theirs;
    bool is_entered;

    sl_context *context;
    sl_settings *settings;
    sl_scene *scene;
    sl_session *session;

    GLuint program, vertex_array;
    GLuint copy; /* a texture, of the last picture of a raster that has none */
    uint8_t *rgb;
    size_t rgb_bytes;
};

static void log_hook(void *user, const char *plugin, const char *message) {
    const sl_embed_params *params = &((const sl_embed *)user)->params;
    if (params->log) {
        params->log(params->user, plugin, message);
    }
}

static void progress_hook(void *user, const char *work, double fraction) {
    const sl_embed_params *params = &((const sl_embed *)user)->params;
    if (params->progress) {
        params->progress(params->user, work, fraction);
    }
}

static sl_gl_loader gl_hook(void *user, sl_error *error) {
    (void)error;
    return ((const sl_embed *)user)->params.loader;
}

sl_session *sl_embed_enter(sl_embed *embed) {
    assert(!embed->is_entered);
    embed->is_entered = true;
    /* A plugin would take them for its own. */
    GLenum code;
    for (uint32_t i = 0; i < MAX_PENDING_ERRORS && (code = embed->driver.gl.GetError()); i++) {
        char message[80];
        (void)snprintf(message, sizeof message, "cleared the program's own OpenGL error 0x%04x",
                       code);
        log_hook(embed, "embed", message);
    }
    sl_gl_state_get(&embed->driver, &embed->theirs);
    const sl_gl_state plain = sl_gl_state_plain();
    sl_gl_state_set(&embed->driver, &plain);
    return embed->session;
}

void sl_embed_leave(sl_embed *embed) {
    assert(embed->is_entered);
    embed->is_entered = false;
    sl_gl_state_set(&embed->driver, &embed->theirs);
}

/* Neither can be put aside and taken up again. */
static bool can_draw(const GladGLContext *gl, sl_error *error) {
    static const GLenum queries[] = {GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED,
                                     GL_ANY_SAMPLES_PASSED_CONSERVATIVE};
    GLint is_busy = 0;
    gl->GetIntegerv(GL_TRANSFORM_FEEDBACK_ACTIVE, &is_busy);
    for (uint32_t i = 0; !is_busy && i < sizeof queries / sizeof *queries; i++) {
        gl->GetQueryiv(queries[i], GL_CURRENT_QUERY, &is_busy);
    }
    return !is_busy ||
           SL_FAIL(error, "an occlusion query or transform feedback is active; end it first");
}

static bool read_settings(sl_embed *self, const char *json, sl_error *error) {
    cJSON *given = sl_json_parse(json, strlen(json), error);
    cJSON *config = sl_default_plugins();
    if (given && (cJSON_IsObject(given) || SL_REFUSE(error, "they must be a JSON object")) &&
        (config || SL_NO_MEMORY(error)) && sl_config_set(config, "clock=wall", error) &&
        sl_config_set(config, "pipeline=async", error) &&
        sl_config_overlay(config, given, NULL, error)) {
        self->settings = sl_settings_from(self->context, config, NULL, error);
    }
    cJSON_Delete(config);
    cJSON_Delete(given);
    return (self->settings &&
            (!sl_settings_need_peak_demand(self->settings) ||
             SL_REFUSE(error, "budget: a multiple of the peak demand needs a camera path; give "
                              "bytes, such as \"500MB\", or a share, such as \"25%%\""))) ||
           SL_FAIL_IN(error, "settings: ");
}

static bool start(sl_embed *self, sl_error *error) {
    const GladGLContext *gl = &self->driver.gl;
    const sl_shader shaders[] = {{GL_VERTEX_SHADER, screen_vert},
                                 {GL_FRAGMENT_SHADER, present_frag}};
    gl->GenVertexArrays(1, &self->vertex_array);
    return (self->program = sl_gl_program(gl, "", shaders, 2, error)) &&
           (self->context =
                sl_context_create(&(sl_hooks){self, log_hook, progress_hook, gl_hook}, error)) &&
           read_settings(self, self->params.settings ? self->params.settings : "{}", error) &&
           (self->scene = sl_scene_open(self->settings, self->params.scene, false, error)) &&
           (self->session = sl_session_create(self->scene, self->settings, 0, error));
}

sl_embed *sl_embed_create(const sl_embed_params *params, sl_error *error) {
    sl_embed *self = calloc(1, sizeof *self);
    if (!self) {
        (void)SL_NO_MEMORY(error);
        return NULL;
    }
    self->params = *params;
    const GladGLContext *gl = &self->driver.gl;
    const bool is_usable =
        ((params->scene && params->loader) || SL_REFUSE(error, "needs a scene and a GL loader")) &&
        ((sl_gl_load_with(params->loader, &self->driver.gl, error) && !sl_gl_is_es(gl)) ||
         SL_FAIL(error, "needs a current context of OpenGL 4.3 or later")) &&
        can_draw(gl, error);
    if (!is_usable) {
        free(self);
        return NULL;
    }
    sl_gl_driver_survey(&self->driver, params->loader);
    sl_embed_enter(self);
    const bool ok = start(self, error);
    sl_embed_leave(self);
    if (!ok) {
        sl_embed_destroy(self);
    }
    return ok ? self : NULL;
}

void sl_embed_destroy(sl_embed *embed) {
    if (!embed) {
        return;
    }
    const GladGLContext *gl = &embed->driver.gl;
    sl_session_destroy(sl_embed_enter(embed));
    sl_scene_destroy(embed->scene);
    sl_settings_destroy(embed->settings);
    sl_context_destroy(embed->context);
    gl->DeleteProgram(embed->program);
    gl->DeleteVertexArrays(1, &embed->vertex_array);
    gl->DeleteTextures(1, &embed->copy);
    sl_embed_leave(embed);
    free(embed->rgb);
    free(embed);
}

const sl_scene_info *sl_embed_scene(const sl_embed *embed) {
    return sl_scene_describe(embed->scene);
}

static bool copy_picture(sl_embed *self, const sl_camera *camera, sl_error *error) {
    const GladGLContext *gl = &self->driver.gl;
    const size_t bytes = (size_t)camera->width * camera->height * 3;
    if (bytes > self->rgb_bytes) {
        free(self->rgb);
        self->rgb = malloc(bytes);
        self->rgb_bytes = self->rgb ? bytes : 0;
    }
    if (!(self->rgb ? sl_session_read(self->session, self->rgb, error) : SL_NO_MEMORY(error))) {
        return false;
    }
    if (!self->copy) {
        gl->GenTextures(1, &self->copy);
    }
    gl->BindTexture(GL_TEXTURE_2D, self->copy);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->PixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RGB8, (GLsizei)camera->width, (GLsizei)camera->height, 0,
                   GL_RGB, GL_UNSIGNED_BYTE, self->rgb);
    return true;
}

static bool present(sl_embed *self, const sl_frame *frame, bool is_fresh, const GLint viewport[4],
                    sl_error *error) {
    const GladGLContext *gl = &self->driver.gl;
    const GLuint texture = sl_session_texture(self->session);
    sl_gl_state state = sl_gl_state_plain();
    state.program = (GLint)self->program;
    state.vertex_array = (GLint)self->vertex_array;
    state.draw_framebuffer = self->theirs.draw_framebuffer;
    /* The shader would leave junk in any other draw buffer. */
    for (uint32_t i = 1; i < SL_GL_SLOTS; i++) {
        memset(state.slots[i].colour_mask, GL_FALSE, sizeof state.slots[i].colour_mask);
    }
    sl_gl_state_set(&self->driver, &state);
    if (!texture && is_fresh && !copy_picture(self, &frame->camera, error)) {
        return false;
    }
    if (gl->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        return SL_FAIL(error, "the bound draw framebuffer is incomplete");
    }
    if (texture || self->copy) {
        gl->BindTexture(GL_TEXTURE_2D, texture ? texture : self->copy);
        gl->Viewport(viewport[0], viewport[1], viewport[2], viewport[3]);
        gl->Uniform2i(0, viewport[0], viewport[1]);
        gl->Uniform1i(1, !texture);
        gl->DrawArrays(GL_TRIANGLES, 0, 3);
    }
    return sl_gl_check(gl, "drawing into the framebuffer", error);
}

bool sl_embed_draw(sl_embed *embed, const sl_frame *frame, sl_frame_report *report,
                   sl_error *error) {
    GLint viewport[4] = {0};
    embed->driver.gl.GetIntegerv(GL_VIEWPORT, viewport);
    *report = (sl_frame_report){0};
    if (viewport[2] == 0 || viewport[3] == 0) {
        return true;
    }
    if (!can_draw(&embed->driver.gl, error)) {
        return false;
    }
    sl_frame sized = *frame;
    sl_camera observer = frame->observer ? *frame->observer : frame->camera;
    sized.observer = frame->observer ? &observer : NULL;
    sized.camera.width = observer.width = (uint32_t)viewport[2];
    sized.camera.height = observer.height = (uint32_t)viewport[3];
    const bool ok = sl_session_frame(sl_embed_enter(embed), &sized, report, error);
    /* A frame that fails may have a picture all the same, and the first error is the one to tell.
     */
    sl_error later;
    const bool is_shown =
        frame->skip_drawing || present(embed, &sized, report->drawn, viewport, ok ? error : &later);
    sl_embed_leave(embed);
    return ok && is_shown;
}
