// Times whole frames beside PlayCanvas. scripts/bench-frames installs what it needs and runs it.
import { mkdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { LENS, bursts, keyframePath, orbit } from "./cameras.mjs";
import { describe, runOurs } from "./ours.mjs";
import { runPeer } from "./peer.mjs";
import { blankPsnr, psnr } from "./pictures.mjs";

/**
 * @typedef {object} Job what both sides are asked for
 * @property {string} scene
 * @property {import("./cameras.mjs").Camera[][]} bursts
 * @property {number} splatBudget 0 for every splat
 * @property {string} out a folder
 */
/** @typedef {{ms: number[], splats: number, picture: string}} Burst one side at one place */
/** @typedef {{ours: Burst[], peer: Burst[]}} Sides */

const USAGE = `usage: scripts/bench-frames SCENE [OPTION...]

SCENE is one that both sides read: a PLY, a SOG or a streamed SOG.

  --path FILE       a keyframe file for the camera; without it, the eye circles the target
  --eye=X,Y,Z       (default: outside the scene's bounds)
  --target=X,Y,Z    (default: their middle)
  --up=X,Y,Z        (default: the guess that \`splatloom info\` shows)
  --places N        along the path (default: 4)
  --frames N        timed at each place, a sixtieth of a second apart (default: 3)
  --lod N           also compare levels of detail, with N splats allowed to each side
  --set KEY=VALUE   a setting for splatloom
  --lod-set K=V     one more, for levels of detail only. splatloom builds its own levels, unless
                    this is adapter=streamed-sog
  --out DIR         for the screenshots (default: results/bench-frames)`;

// A screenshot shows the scene if it is this much closer to another than a blank picture is. With
// every splat, the other is the other side's. With fewer, it is the same side's of every splat.
const PROOF_DB = { full: 10, reduced: 3 };

// splatloom builds its own levels from the finest one, whatever levels the scene came with.
const OWN_LEVELS = "adapter=files";

/** @type {(message: string) => never} */
function refuse(message) {
    console.error(`${message}\n\n${USAGE}`);
    process.exit(2);
}

function readArguments() {
    const text = /** @type {const} */ ({ type: "string" });
    const list = /** @type {const} */ ({ type: "string", multiple: true });
    const options = {
        path: text,
        eye: text,
        target: text,
        up: text,
        places: text,
        frames: text,
        lod: text,
        set: list,
        "lod-set": list,
        out: text,
    };
    try {
        const { values, positionals } = parseArgs({ options, allowPositionals: true });
        return positionals.length === 1
            ? { ...values, scene: resolve(positionals[0]) }
            : refuse("name one scene");
    } catch (error) {
        return refuse(/** @type {Error} */ (error).message);
    }
}

/** @type {(text: string | undefined, otherwise: number) => number} */
const count = (text, otherwise) =>
    text === undefined
        ? otherwise
        : /^[1-9]\d*$/.test(text)
          ? Number(text)
          : refuse(`"${text}" is not a whole number above 0`);

/** @type {(text: string | undefined, otherwise: number[]) => number[]} */
function vector(text, otherwise) {
    const numbers = text?.split(",").map(Number) ?? otherwise;
    return numbers.length === 3 && numbers.every(Number.isFinite)
        ? numbers
        : refuse(`"${text}" is not X,Y,Z`);
}

/** @param {ReturnType<typeof readArguments>} given */
function pathOf(given) {
    const { min, max, up: guess } = describe(given.scene);
    const up = vector(given.up, guess);
    const target = vector(
        given.target,
        min.map((x, i) => (x + max[i]) / 2),
    );
    const size = Math.hypot(...min.map((x, i) => max[i] - x));
    const eye = vector(
        given.eye,
        target.map((x, i) => x + size * (0.6 * guess[(i + 1) % 3] + 0.25 * guess[i])),
    );
    return given.path
        ? keyframePath(JSON.parse(readFileSync(given.path, "utf8")), up)
        : orbit({ eye, target, up });
}

/** @type {(values: number[]) => number} */
function median(values) {
    const sorted = [...values].sort((a, b) => a - b);
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @type {(cells: (string | number)[]) => void} */
const printRow = (cells) =>
    console.log(
        cells
            .map((cell) => (typeof cell === "number" ? cell.toFixed(1) : cell).padStart(13))
            .join(""),
    );

/**
 * Runs both sides, one after the other, and prints their times.
 * @param {Job} job
 * @param {string[]} settings
 * @returns {Promise<Sides>}
 */
async function race(job, settings) {
    mkdirSync(job.out, { recursive: true });
    const ours = runOurs(job, settings);
    const { name, bursts: peer } = await runPeer(job);
    const what = job.splatBudget ? `At most ${job.splatBudget} splats` : "Every splat";
    console.log(`\n${what}, ${LENS.width}x${LENS.height}, beside ${name}`);
    printRow(["place", "our splats", "its splats", "our ms", "its ms", "ratio"]);
    const ratios = ours.map((own, place) => {
        const [ourMs, peerMs] = [median(own.ms), median(peer[place].ms)];
        printRow([
            ...[place + 1, own.splats, peer[place].splats].map(String),
            ourMs,
            peerMs,
            peerMs / ourMs,
        ]);
        return peerMs / ourMs;
    });
    console.log(
        `PlayCanvas takes ${median(ratios).toFixed(1)}x our time at the median place, ` +
            `and ${Math.min(...ratios).toFixed(1)}x at our worst.`,
    );
    return { ours, peer };
}

/**
 * Returns the PSNR of a screenshot against another, or throws if it proves nothing.
 * @param {Burst} drawn
 * @param {Burst} model
 * @param {number} proofDb
 */
function score(drawn, model, proofDb) {
    const db = psnr(drawn.picture, model.picture);
    if (!(db > blankPsnr(model.picture) + proofDb)) {
        throw new Error(`${drawn.picture} is not the scene of ${model.picture}: no ratio counts`);
    }
    return db;
}

/** @param {Sides} full */
function printProof(full) {
    const scores = full.peer.map((burst, place) => score(burst, full.ours[place], PROOF_DB.full));
    console.log(
        `The two sides' screenshots agree to ${scores.map((db) => db.toFixed(1)).join(", ")} dB.`,
    );
}

/**
 * Each side is held to its own full picture, so that neither pays for how the other draws.
 * @param {Sides} reduced
 * @param {Sides} full
 */
function printQuality(reduced, full) {
    console.log("\nAgainst each side's own picture of every splat");
    printRow(["place", "ours, dB", "its, dB", "gain"]);
    const gains = reduced.ours.map((own, place) => {
        const ours = score(own, full.ours[place], PROOF_DB.reduced);
        const peer = score(reduced.peer[place], full.peer[place], PROOF_DB.reduced);
        printRow([String(place + 1), ours, peer, ours - peer]);
        return ours - peer;
    });
    console.log(
        `We are ${median(gains).toFixed(1)} dB closer at the median place, ` +
            `and ${Math.min(...gains).toFixed(1)} dB at our worst.`,
    );
}

async function main() {
    const given = readArguments();
    const [places, frames, lod] = [
        count(given.places, 4),
        count(given.frames, 3),
        count(given.lod, 0),
    ];
    const settings = given.set ?? [];
    const out = resolve(given.out ?? "results/bench-frames");
    const job = { scene: given.scene, bursts: bursts(pathOf(given), places, frames) };
    const full = await race({ ...job, splatBudget: 0, out: join(out, "full") }, settings);
    printProof(full);
    if (lod > 0) {
        const reduced = await race({ ...job, splatBudget: lod, out: join(out, "lod") }, [
            OWN_LEVELS,
            ...settings,
            ...(given["lod-set"] ?? []),
        ]);
        printQuality(reduced, full);
    }
}

main().catch((error) => {
    console.error(`bench-frames: ${error.message}`);
    process.exitCode = 1;
});
