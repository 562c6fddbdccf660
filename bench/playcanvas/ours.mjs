// splatloom's side, through its command.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { FPS, LENS } from "./cameras.mjs";

/** @typedef {import("./cameras.mjs").Camera} Camera */
/** @typedef {import("./compare.mjs").Job} Job */
/** @typedef {import("./compare.mjs").Burst} Burst */

const COMMAND = fileURLToPath(new URL("../../build/bin/splatloom", import.meta.url));
const SETTLING_FRAMES = 4;

/** @type {(...words: string[]) => string} */
const splatloom = (...words) =>
    execFileSync(COMMAND, words, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

/** @type {(scene: string) => {min: number[], max: number[], up: number[], splats: number}} */
export const describe = (scene) => JSON.parse(splatloom("info", "--json", scene));

/** @type {(file: string) => Record<string, string>[]} */
function readTable(file) {
    const [keys, ...rows] = readFileSync(file, "utf8")
        .trim()
        .split("\n")
        .map((row) => row.split(","));
    return rows.map((row) => Object.fromEntries(keys.map((key, i) => [key, row[i]])));
}

/**
 * Writes a config that draws every camera of the job, and returns its path.
 * @param {Job} job
 * @param {Camera[]} cameras
 */
function writeConfig(job, cameras) {
    const [path, config] = [join(job.out, "path.json"), join(job.out, "config.json")];
    const keyframes = cameras.map(({ eye, target }, i) => ({ t: i / FPS, eye, target }));
    writeFileSync(path, JSON.stringify({ keyframes }));
    const settings = {
        scene: job.scene,
        raster: "cpu-tiles",
        size: [LENS.width, LENS.height],
        camera: { path, frames: cameras.length, fov: LENS.fov, near: LENS.near, up: cameras[0].up },
        budget: "1TB",
        ...(job.splatBudget ? { max_splats: job.splatBudget } : { detail: 0 }),
        draw_frames: "unlimited",
        quality: false,
    };
    writeFileSync(config, JSON.stringify(settings));
    return config;
}

/**
 * A frame is plan, cull, sort, upload and draw, after which the picture is RGB bytes in memory.
 * @param {Job} job
 * @param {string[]} settings each KEY=VALUE
 * @returns {Burst[]}
 */
export function runOurs(job, settings) {
    const cameras = job.bursts.flatMap(([first, ...rest]) => [
        ...Array(SETTLING_FRAMES).fill(first),
        ...rest,
    ]);
    const config = writeConfig(job, cameras);
    const sets = settings.flatMap((setting) => ["--set", setting]);
    // A kept job would give the times of an earlier race.
    const results = join(job.out, "results");
    rmSync(results, { recursive: true, force: true });
    splatloom("run", config, "--out", results, ...sets);
    const rows = readTable(join(results, "frames.csv"));
    const stride = cameras.length / job.bursts.length;
    return job.bursts.map(([{ eye, target }], place) => {
        const timed = rows.slice(place * stride + SETTLING_FRAMES, (place + 1) * stride);
        if (timed.some((row) => Number(row.missing_bytes) > 0)) {
            throw new Error("splatloom was still loading in a timed frame");
        }
        const picture = join(job.out, `splatloom-${place + 1}.png`);
        splatloom(
            "render",
            job.scene,
            "-o",
            picture,
            "--config",
            config,
            ...sets,
            "--eye",
            eye.join(),
            "--target",
            target.join(),
        );
        return {
            ms: timed.map((row) => Number(row.frame_ms)),
            splats: Number(timed[0].splats),
            picture,
        };
    });
}
