// The cameras that both sides draw: short bursts of motion, at places spread over a path.
import { readFileSync } from "node:fs";

/** @typedef {{eye: number[], target: number[], up: number[]}} Camera */
/** @typedef {{t: number, eye: number[], target: number[]}} Keyframe */
/** @typedef {{seconds: number, at: (t: number) => Camera}} Path */

export const LENS = { width: 1280, height: 720, fov: 60, near: 0.1 };
export const FPS = 60;
const ORBIT_SECONDS = 12;

/** @type {(a: number[], b: number[], f: (x: number, y: number) => number) => number[]} */
const zip = (a, b, f) => a.map((x, i) => f(x, b[i]));

/**
 * @param {{up?: number[], keyframes: Keyframe[]}} file as `camera.path` takes
 * @param {number[]} up used if the file has none
 * @returns {Path}
 */
function keyframePath(file, up) {
    const { keyframes, up: own } = file;
    const start = keyframes[0].t;
    return {
        seconds: keyframes[keyframes.length - 1].t - start,
        at(t) {
            const next = keyframes.findIndex((key) => key.t > start + t);
            const b = keyframes[next < 0 ? keyframes.length - 1 : next];
            const a = next < 0 ? b : keyframes[next - 1];
            const share = a === b ? 0 : (start + t - a.t) / (b.t - a.t);
            /** @type {(x: number, y: number) => number} */
            const mix = (x, y) => x + (y - x) * share;
            return {
                eye: zip(a.eye, b.eye, mix),
                target: zip(a.target, b.target, mix),
                up: own ?? up,
            };
        },
    };
}

/**
 * The eye circles the target, about `up`.
 * @param {Camera} first
 * @returns {Path}
 */
function orbit({ eye, target, up }) {
    const axis = up.map((x) => x / Math.hypot(...up));
    const arm = zip(eye, target, (x, y) => x - y);
    const height = zip(arm, axis, (x, y) => x * y).reduce((x, y) => x + y);
    const across = arm.map(
        (_, i) => axis[(i + 1) % 3] * arm[(i + 2) % 3] - axis[(i + 2) % 3] * arm[(i + 1) % 3],
    );
    return {
        seconds: ORBIT_SECONDS,
        at(t) {
            const angle = (2 * Math.PI * t) / ORBIT_SECONDS;
            const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
            const turned = arm.map(
                (x, i) => x * cos + across[i] * sin + axis[i] * height * (1 - cos),
            );
            return { eye: zip(target, turned, (x, y) => x + y), target, up };
        },
    };
}

/**
 * @param {import("../options.mjs").Scene} scene
 * @param {import("../tools.mjs").Info} info
 */
export function cameraPath(scene, { min, max, up: guess }) {
    const up = scene.up ?? guess;
    if (scene.path) {
        // TextDecoder drops a byte order mark.
        const file = JSON.parse(new TextDecoder().decode(readFileSync(scene.path)));
        if (!file.keyframes?.length) {
            throw new Error(`${scene.path} has no "keyframes"; only splatloom's own kind of path is read here`);
        }
        return keyframePath(file, up);
    }
    const target = scene.target ?? zip(min, max, (x, y) => (x + y) / 2);
    const size = Math.hypot(...zip(min, max, (x, y) => y - x));
    const eye = scene.eye ?? target.map((x, i) => x + size * (0.6 * guess[(i + 1) % 3] + 0.25 * guess[i]));
    return orbit({ eye, target, up });
}

/**
 * For each place, the camera at which a side settles and takes its picture, and then those of the
 * frames that are timed.
 * @param {Path} path
 * @param {number} places
 * @param {number} frames timed at each
 * @returns {Camera[][]}
 */
export function bursts(path, places, frames) {
    return Array.from({ length: places }, (_, place) =>
        Array.from({ length: frames + 1 }, (_, frame) =>
            path.at((path.seconds * (place + 0.5)) / places + frame / FPS),
        ),
    );
}
