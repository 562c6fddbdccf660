// A splat as an ellipse on the screen, by the equations of the original 3DGS renderer. It follows
// dialect.glsl.

// sl_gpu_view in gpu/view.h.
layout(std140, binding = 0) uniform View {
    mat4 rotation;
    vec4 eye, eye_rest;
    vec2 tan_half_fov;
    vec2 half_size_px;
    float focal_px, near, far;
    uint antialiased;
}
view;

const float DILATION_PX2 = 0.3;

struct Ellipse {
    vec2 centre_px; // from the middle of the picture, y up
    vec2 major;     // a unit vector
    vec2 sigma_px;  // along it and across it
    float opacity;  // 0 if the splat is not drawn
};

vec3 sl_from_eye(vec3 centre) {
    PRECISE vec3 from_eye = (centre - view.eye.xyz) - view.eye_rest.xyz;
    return from_eye;
}

Ellipse sl_project(vec3 from_eye, mat3 axes, float opacity) {
    mat3 rotation = mat3(view.rotation);
    vec3 seen = rotation * from_eye;
    float depth = -seen.z;
    vec2 slope = seen.xy / depth;
    vec2 held = clamp(slope, -1.3 * view.tan_half_fov, 1.3 * view.tan_half_fov);

    // The covariance is M * transpose(M), where M has these two rows. They are counted in units of
    // their largest entry, so that fourth powers fit a float.
    mat3 seen_axes = rotation * axes;
    vec3 row_x = vec3(1.0, 0.0, held.x) * seen_axes;
    vec3 row_y = vec3(0.0, 1.0, held.y) * seen_axes;
    vec3 largest = max(abs(row_x), abs(row_y));
    float unit = max(max(largest.x, largest.y), max(largest.z, 1e-30));
    row_x /= unit;
    row_y /= unit;
    float xx = dot(row_x, row_x), xy = dot(row_x, row_y), yy = dot(row_y, row_y);
    float half_gap = 0.5 * (xx - yy);
    float spread = length(vec2(half_gap, xy));

    // xx * yy - xy * xy would cancel for a long, thin splat; the cross product does not.
    float longer = sqrt(max(0.5 * (xx + yy) + spread, 1e-30));
    vec2 sigma_px = min(vec2(longer, length(cross(row_x, row_y)) / longer) * unit * view.focal_px / depth, 1e18);
    vec2 dilated_px = sqrt(sigma_px * sigma_px + DILATION_PX2);
    if (view.antialiased != 0u) {
        opacity *= (sigma_px.x / dilated_px.x) * (sigma_px.y / dilated_px.y);
    }
    vec2 major = half_gap >= 0.0 ? vec2(half_gap + spread, xy) : vec2(xy, spread - half_gap);
    return Ellipse(view.focal_px * slope, spread > 1e-15 ? normalize(major) : vec2(1.0, 0.0),
                   dilated_px, depth >= view.near && depth <= view.far ? opacity : 0.0);
}
