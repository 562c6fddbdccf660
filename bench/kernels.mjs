// The rows that splatloom-bench times and checks inside one process.
import { join } from "node:path";
import { printRatio } from "./table.mjs";
import { ROOT, run } from "./tools.mjs";

/** @typedef {import("./options.mjs").Scene} Scene */
/** @typedef {import("./options.mjs").Options} Options */

/**
 * @param {string[]} words
 * @param {(threads: number) => number | undefined} target
 */
function printKernel(words, target) {
    for (const line of run([join(ROOT, "build/bin/splatloom-bench"), ...words]).trim().split("\n")) {
        const { work, splats, threads, ours_ms: ours, peer_ms: peer } = JSON.parse(line);
        printRatio(`${work} (${splats.toLocaleString("en")})`, { ours, peer }, "ms", target(threads));
    }
}

/** @type {(scene: Scene, options: Options) => void} */
export const cull = ({ source }, { isa }) => printKernel(["cull", source, isa], (threads) => (threads === 1 ? 5 : undefined));

/** @type {(scene: Scene, options: Options) => void} */
export const sort = ({ source }, { isa }) => printKernel(["sort", source, isa], (threads) => (threads === 1 ? 1.5 : 2.5));

/** @type {(scene: Scene) => void} */
export const plan = ({ source }) => printKernel(["plan", source], () => 10);
