// Times whole processes that decode and check every splat of a file: `splatloom info` without a
// cache, and splat-transform with --filter-nan and no output. scripts/bench-reading runs it.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, renameSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { writeKsplat, writeSplat } from "./records.mjs";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PEER = join(ROOT, "build-peers/node_modules/@playcanvas/splat-transform/bin/cli.mjs");
const FILES = join(ROOT, "build-peers/reading");
const PASSES = 5;

/** @type {(program: string, args: string[], env?: NodeJS.ProcessEnv) => string} */
const run = (program, args, env = process.env) => execFileSync(program, args, { env, stdio: "pipe", encoding: "utf8" });
/** @type {(...args: string[]) => string} */
const peer = (...args) => run(process.execPath, [PEER, "--quiet", "--overwrite", ...args]);
/** @type {(path: string) => string[]} */
const finest = (path) => (path.endsWith("lod-meta.json") ? ["--select-lod", "0"] : []);
/** @type {(...options: string[]) => (from: string, to: string) => void} */
const converter = (...options) => (from, to) => peer(...options, ...finest(from), from, to);

// A small palette is quick to make, and decodes no slower.
const SOG = ["--gpu", "cpu", "--sh-palette-size", "256", "--sh-iterations", "1"];

// The first is made from the scene, and the others from the first.
/** @type {[string, (from: string, to: string) => void][]} */
const FORMATS = [
    ["scene.ply", converter()],
    ["scene.compressed.ply", converter()],
    ["v3.spz", converter("--spz-version", "3")],
    ["v4.spz", converter("--spz-version", "4")],
    ["v2.sog", converter(...SOG, "--sog-version", "2")],
    ["v3.sog", converter(...SOG, "--sog-version", "3")],
    ["scene.glb", converter()],
    ["scene.splat", writeSplat],
    ["scene.ksplat", writeKsplat],
];

/** @type {(scene: string) => string[]} */
function convertAll(scene) {
    const folder = join(FILES, createHash("sha1").update(scene).digest("hex").slice(0, 12));
    mkdirSync(folder, { recursive: true });
    return FORMATS.map(([name, convert], index) => {
        const path = join(folder, name);
        if (!existsSync(path)) {
            console.error(`making ${path}`);
            const partial = join(folder, `partial-${name}`);
            convert(index === 0 ? scene : join(folder, FORMATS[0][0]), partial);
            renameSync(partial, path);
        }
        return path;
    });
}

/**
 * Each gives the number of splats that it read.
 * @type {((path: string) => number)[]}
 */
const SIDES = [
    (path) => {
        const env = { ...process.env, XDG_CACHE_HOME: join(FILES, "no-cache") };
        const args = ["info", "--json", "--set", "adapter=files", path];
        const info = JSON.parse(run(join(ROOT, "build/bin/splatloom"), args, env));
        return info.splats;
    },
    (path) => JSON.parse(peer(...finest(path), path, "--filter-nan", "--info", "json", "null")).numGaussians,
];

/**
 * The sides take turns. The pass before the timed ones brings the file into memory.
 * @param {string} path
 */
function compare(path) {
    const [splats, theirs] = SIDES.map((side) => side(path));
    if (splats !== theirs) {
        throw new Error(`${path}: splatloom read ${splats} splats, and splat-transform ${theirs}`);
    }
    /** @type {number[][]} */
    const times = SIDES.map(() => []);
    for (let pass = 0; pass < PASSES; pass++) {
        SIDES.forEach((side, index) => {
            const start = performance.now();
            side(path);
            times[index].push(performance.now() - start);
        });
    }
    const [ours, other] = times.map((ms) => ms.sort((a, b) => a - b)[PASSES >> 1]);
    const megabytes = finest(path).length ? "" : (statSync(path).size / 1e6).toFixed(1);
    const cells = [basename(path), splats, megabytes, ours.toFixed(0), other.toFixed(0)];
    console.log(`| ${cells.join(" | ")} | ${(other / ours).toFixed(1)}x |`);
}

for (const scene of process.argv.slice(2).map((path) => resolve(path))) {
    const paths = [...convertAll(scene), ...(finest(scene).length ? [scene] : [])];
    console.log(`\n${scene}: medians of ${PASSES}\n`);
    console.log("| File | Splats | MB | splatloom, ms | splat-transform, ms | Ratio |");
    console.log("| --- | --- | --- | --- | --- | --- |");
    paths.forEach(compare);
}
