// Reading and packing beside splat-transform, as whole processes.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, renameSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { writeKsplat, writeSplat } from "./records.mjs";
import { printRatio, printSkipped } from "./table.mjs";
import { PACKAGES, ROOT, SCRATCH, SPLATLOOM, describe, run } from "./tools.mjs";

/** @typedef {(scene: import("./options.mjs").Scene, options: import("./options.mjs").Options) => void} Row */

const PEER = [process.execPath, join(PACKAGES, "@playcanvas/splat-transform/bin/cli.mjs"), "--quiet", "--overwrite"];
const PEER_READS = /^\/.*(\.(ply|sog|spz|ksplat|splat|glb)|meta\.json)$/i;
const HALVINGS = 3;
const OPACITY_TOLERANCE = 1e-3;

/** @type {(path: string) => boolean} */
const isStreamed = (path) => path.endsWith("lod-meta.json");
/** @type {(path: string) => string[]} */
const peerOn = (path) => [...PEER, ...(isStreamed(path) ? ["--select-lod", "0"] : []), path];
/** @type {(...options: string[]) => (from: string, to: string) => void} */
const converter = (...options) => (from, to) => run([...peerOn(from), ...options, to]);

// A small palette is quick to make, and decodes no slower.
const SOG = ["--gpu", "cpu", "--sh-palette-size", "256", "--sh-iterations", "1"];

/** @type {Record<string, (from: string, to: string) => void>} */
const FORMATS = {
    "scene.ply": converter(),
    "scene.compressed.ply": converter(),
    "v3.spz": converter("--spz-version", "3"),
    "v4.spz": converter("--spz-version", "4"),
    "v2.sog": converter(...SOG, "--sog-version", "2"),
    "v3.sog": converter(...SOG, "--sog-version", "3"),
    "scene.glb": converter(),
    "scene.splat": writeSplat,
    "scene.ksplat": writeKsplat,
};

/**
 * The scene in one of FORMATS, by way of the PLY. It is kept for the next run.
 * @type {(source: string, name: string) => string}
 */
function converted(source, name) {
    const folder = join(ROOT, "build-peers/reading", createHash("sha1").update(source).digest("hex").slice(0, 12));
    const [path, partial] = [join(folder, name), join(folder, `partial-${name}`)];
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < statSync(source).mtimeMs) {
        const from = name === "scene.ply" ? source : converted(source, "scene.ply");
        console.error(`Making ${path}`);
        mkdirSync(folder, { recursive: true });
        FORMATS[name](from, partial);
        renameSync(partial, path);
    }
    return path;
}

/**
 * The time of the commands together, and the largest peak RSS among them. No packed scene is cached.
 * @param {string[][]} commands
 */
function measure(commands) {
    const report = join(SCRATCH, "peak");
    const start = performance.now();
    const peaksKib = commands.map((command) => {
        run(["time", "--format=%M", `--output=${report}`, ...command], { env: { XDG_CACHE_HOME: SCRATCH } });
        return Number(readFileSync(report, "utf8"));
    });
    return { ms: performance.now() - start, megabytes: (Math.max(...peaksKib) * 1024) / 1e6 };
}

/** @typedef {ReturnType<typeof measure>[][]} Turns each ours, then the peer's */

/** @type {(rounds: number, ours: string[], peer: string[][]) => Turns} */
const takeTurns = (rounds, ours, peer) => Array.from({ length: rounds }, () => [measure([ours]), measure(peer)]);

/** @type {(work: string, turns: Turns, targets: {ms: number, megabytes?: number}) => void} */
function printTurns(work, turns, targets) {
    /** @param {"ms" | "megabytes"} key */
    const pairs = (key) => ({ ours: turns.map(([ours]) => ours[key]), peer: turns.map(([, peer]) => peer[key]) });
    printRatio(work, pairs("ms"), "ms", targets.ms);
    printRatio("  its peak memory", pairs("megabytes"), "MB", targets.megabytes);
}

/**
 * Throws unless the two files decode to the same splats, by their number and mean opacity.
 * @param {import("./tools.mjs").Info} ours
 * @param {string} path what the peer reads
 */
function checkSame(ours, path) {
    const [{ numGaussians, columns, data }] = JSON.parse(run([...peerOn(path), "--filter-nan", "--stats", "json", "null"])).stats;
    const opacity = data.mean[columns.findIndex((/** @type {string} */ name) => name.startsWith("opacity"))];
    if (ours.splats !== numGaussians || !(Math.abs(ours.mean_opacity - opacity) <= OPACITY_TOLERANCE)) {
        throw new Error(
            `${path}: splatloom has ${ours.splats} splats of mean opacity ${ours.mean_opacity}, ` +
                `and splat-transform ${numGaussians} of ${opacity}`,
        );
    }
}

/**
 * Both sides decode and check every splat, and write nothing.
 * @type {Row}
 */
export function read({ source }, { rounds }) {
    if (!PEER_READS.test(source)) {
        printSkipped("Read each format", "splat-transform cannot read this scene");
        return;
    }
    const paths = Object.keys(FORMATS).map((name) => converted(source, name));
    for (const path of isStreamed(source) ? [...paths, source] : paths) {
        const ours = [SPLATLOOM, "info", "--json", "--set", "adapter=files", path];
        // This also brings the file into memory.
        checkSame(JSON.parse(run(ours)), path);
        const peer = [...peerOn(path), "--filter-nan", "--info", "json", "null"];
        printTurns(`Read ${basename(path)}`, takeTurns(rounds, ours, [peer]), { ms: 2, megabytes: 1 });
    }
}

/**
 * From one PLY. The peer is spared cutting its levels into chunks and encoding them.
 * @type {Row}
 */
export function pack({ source }, { rounds }) {
    if (!PEER_READS.test(source)) {
        printSkipped("Pack", "splat-transform cannot read this scene");
        return;
    }
    const ply = converted(source, "scene.ply");
    const packed = join(SCRATCH, "scene.loom");
    const levels = Array.from({ length: HALVINGS + 1 }, (_, i) => (i ? join(SCRATCH, `level-${i}.ply`) : ply));
    const peer = levels.slice(1).map((level, i) => [...PEER, "--gpu", "cpu", levels[i], "--decimate", "50%", level]);
    const turns = takeTurns(rounds, [SPLATLOOM, "pack", ply, "-o", packed], peer);
    const ours = describe(packed);
    checkSame(ours, ply);
    const coarsest = describe(levels[HALVINGS]).splats;
    if (Math.abs(coarsest - ours.splats / 2 ** HALVINGS) > HALVINGS) {
        throw new Error(`splat-transform left ${coarsest} of ${ours.splats} splats`);
    }
    printTurns("Pack", turns, { ms: 30 });
}
