// splatloom's side, through its command.
import { SPLATLOOM, asOptions, experiment, run, writeJson } from "../tools.mjs";
import { FPS, LENS } from "./cameras.mjs";

const SETTLING_FRAMES = 2;

/**
 * A frame is plan, cull, sort, upload and draw, and ends when the picture is finished.
 * @param {string} source
 * @param {object} config what it has besides the camera
 * @param {string[]} settings each KEY=VALUE, over that
 * @returns {import("./compare.mjs").Side}
 */
export const ourSide = (source, config, settings) => async ([first, ...timed], picture) => {
    const cameras = [...Array(SETTLING_FRAMES).fill(first), ...timed];
    const path = writeJson("path.json", { keyframes: cameras.map(({ eye, target }, i) => ({ t: i / FPS, eye, target })) });
    const file = writeJson("frames.json", {
        size: [LENS.width, LENS.height],
        camera: { path, frames: cameras.length, fov: LENS.fov, near: LENS.near, up: first.up },
        budget: "1TB",
        draw_frames: "unlimited",
        warm_up: 0,
        quality: false,
        ...config,
    });
    const view = ["--eye", first.eye.join(), "--target", first.target.join()];
    run([SPLATLOOM, "render", source, "-o", picture, "--config", file, ...view, ...asOptions(settings)]);
    if (timed.length === 0) {
        return { ms: [], splats: NaN, picture, driver: "" };
    }
    const { results, frames } = experiment(file, source, settings);
    const rows = frames.slice(SETTLING_FRAMES);
    if (rows.some((row) => Number(row.missing_bytes) > 0)) {
        throw new Error("splatloom was still loading in a timed frame");
    }
    return {
        ms: rows.map((row) => Number(row.frame_ms)),
        splats: Number(rows[0].splats),
        picture,
        driver: results.machine.gl_renderer ?? "",
    };
};
