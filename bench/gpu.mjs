// The GPU's frame, by timer queries: configs/gpu-benchmark.json.
import { join } from "node:path";
import { cameraPath } from "./playcanvas/cameras.mjs";
import { printNote, printSkipped, printTime } from "./table.mjs";
import { ROOT, describe, experiment, writeJson } from "./tools.mjs";

const CONFIG = join(ROOT, "configs/gpu-benchmark.json");
const FRAMES = 200;

// For up to so many splats: the campsite's and the garden's.
const TARGETS = [{ splats: 4.3e6, ms: 1 }, { splats: 14e6, ms: 2.5 }];

/** @returns {string} why there is no GPU to time, or nothing */
function lackOfGpu() {
    try {
        const trial = writeJson("trial.json", { raster: "gl-instanced", size: [16, 16], camera: { frames: 1 }, quality: false });
        const { machine } = experiment(trial, "synthetic:museum?splats=1000", []).results;
        return machine.gl_is_software ? `no GPU, only ${machine.gl_renderer}` : "";
    } catch (error) {
        return `no GPU: ${/** @type {Error} */ (error).message}`;
    }
}

/** @type {(scene: import("./options.mjs").Scene, options: import("./options.mjs").Options) => void} */
export function gpu(scene, { settings }) {
    const why = lackOfGpu();
    if (why) {
        printSkipped("GPU frame", why);
        return;
    }
    const info = describe(scene.source);
    const path = cameraPath(scene, info);
    const keyframes = Array.from({ length: FRAMES }, (_, t) => {
        const { eye, target } = path.at((path.seconds * t) / FRAMES);
        return { t, eye, target };
    });
    const file = writeJson("path.json", { up: path.at(0).up, keyframes });
    const { results, frames } = experiment(CONFIG, scene.source, [`camera.path=${file}`, `camera.frames=${FRAMES}`, ...settings]);
    for (const { variant } of results.runs) {
        const ms = frames
            .filter((row) => row.variant === variant && row.cull_ms && row.sort_ms && row.draw_ms)
            .map((row) => Number(row.cull_ms) + Number(row.sort_ms) + Number(row.draw_ms));
        printTime(`GPU frame, ${variant}`, ms, TARGETS.find(({ splats }) => info.splats <= splats)?.ms);
    }
    printNote(`On ${results.machine.gl_renderer}.`);
}
