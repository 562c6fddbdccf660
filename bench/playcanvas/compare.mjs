// Whole frames beside PlayCanvas: the rows frame, gl and lod.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { median, printGain, printNote, printRatio, printSkipped, spread } from "../table.mjs";
import { describe } from "../tools.mjs";
import { bursts, cameraPath } from "./cameras.mjs";
import { ourSide } from "./ours.mjs";
import { withPeer } from "./peer.mjs";
import { blankPsnr, psnr } from "./pictures.mjs";

/** @typedef {import("./cameras.mjs").Camera} Camera */
/** @typedef {{ms: number[], splats: number, picture: string, driver: string}} Burst one side at one place */
/**
 * Settles at the first camera and saves its picture, then times a frame at each of the others.
 * @typedef {(cameras: Camera[], picture: string) => Promise<Burst>} Side
 */
/** @typedef {Record<string, Burst[]>} Race by side, then place */

const PEER_READS = /^\/.*(\.ply|\.sog|meta\.json)$/i;
const WORK = { frame: "Frame of cpu-tiles, every splat", gl: "Frame of gl-instanced, every splat", lod: "Frame of cpu-tiles with levels of detail" };

// A screenshot shows the scene if it is this much closer to another than a blank picture is. With
// every splat, the other is the other side's. With fewer, it is the same side's of every splat.
const PROOF_DB = { full: 10, reduced: 3 };

/**
 * At each place, our sides and then PlayCanvas take their turns.
 * @param {string} source
 * @param {number} splatBudget 0 for every splat
 * @param {Record<string, Side>} ours
 * @param {Camera[][]} places
 * @param {string} out the start of each screenshot's path
 */
async function race(source, splatBudget, ours, places, out) {
    /** @type {Race} */
    const done = {};
    // After a jump, its streamed mode can keep holes and splats out of order, so it starts afresh.
    const numbers = [...places.keys()];
    for (const visit of splatBudget ? numbers.map((place) => [place]) : [numbers]) {
        await withPeer(source, splatBudget, async (playcanvas) => {
            for (const place of visit) {
                console.error(`Drawing ${splatBudget || "all"} splats at place ${place + 1} of ${places.length}`);
                for (const [name, side] of Object.entries({ ...ours, playcanvas })) {
                    (done[name] ??= []).push(await side(places[place], `${out}-${place + 1}-${name}.png`));
                }
            }
        });
    }
    return done;
}

/**
 * The PSNR of each screenshot against its model. It throws if one proves nothing.
 * @type {(drawn: Burst[], models: Burst[], proofDb: number) => number[]}
 */
const scores = (drawn, models, proofDb) =>
    drawn.map(({ picture }, place) => {
        const model = models[place].picture;
        const db = psnr(picture, model);
        if (!(db > blankPsnr(model) + proofDb)) {
            throw new Error(`${picture} is not the scene of ${model}: no ratio counts`);
        }
        return db;
    });

/** @type {(work: string, ours: Burst[], peer: Burst[], target: number) => void} */
function printTimes(work, ours, peer, target) {
    const [ourMs, peerMs] = [ours, peer].map((side) => side.map(({ ms }) => median(ms)));
    printRatio(work, { ours: ourMs, peer: peerMs }, "ms", target);
    const [ourSplats, peerSplats] = [ours, peer].map((side) => spread(side.map(({ splats }) => splats)));
    printNote(`We list ${ourSplats} splats, and the peer ${peerSplats}.`);
}

/** @type {(work: string, ours: Burst[], peer: Burst[], target: number) => void} */
function printFull(work, ours, peer, target) {
    // Its first word, since a browser rewrites the rest.
    if (!peer[0].driver.includes(ours[0].driver.split(" ")[0])) {
        printSkipped(work, `we have ${ours[0].driver}, and the browser has another driver`);
        return;
    }
    const agreement = scores(peer, ours, PROOF_DB.full);
    printTimes(work, ours, peer, target);
    printNote(`The screenshots agree to ${spread(agreement)} dB.`);
}

/**
 * Each side is held to its own full picture, so that neither pays for how the other draws.
 * @type {(reduced: Race, full: Race) => void}
 */
function printReduced(reduced, full) {
    const [ours, peer] = ["cpu-tiles", "playcanvas"].map((side) => scores(reduced[side], full[side], PROOF_DB.reduced));
    printTimes(WORK.lod, reduced["cpu-tiles"], reduced.playcanvas, 20);
    printGain("  against the same side's picture of every splat", { ours, peer }, 3);
}

/** @type {(scene: import("../options.mjs").Scene, options: import("../options.mjs").Options) => Promise<void>} */
export async function frames(scene, { rows, places, rounds, lodSplats, settings, scenes, out }) {
    const { source } = scene;
    const info = describe(source);
    /** @type {(row: keyof WORK, lack?: string | false) => boolean} */
    function applies(row, lack) {
        const why = PEER_READS.test(source) ? lack : "PlayCanvas reads only PLY, SOG and streamed SOG files";
        if (rows.includes(row) && why) {
            printSkipped(WORK[row], why);
        }
        return rows.includes(row) && !why;
    }
    const lacksLevels =
        (!source.endsWith("lod-meta.json") && "PlayCanvas's levels need a streamed SOG") ||
        (info.splats <= lodSplats && `the whole scene is within --lod ${lodSplats}`);
    const [frame, gl, lod] = [applies("frame"), applies("gl"), applies("lod", lacksLevels)];
    if (!frame && !gl && !lod) {
        return;
    }
    mkdirSync(out, { recursive: true });
    const start = join(out, `scene-${scenes.indexOf(scene) + 1}`);
    const path = cameraPath(scene, info);

    /** @type {Record<string, Side>} */
    const sides = {};
    if (frame || lod) {
        sides["cpu-tiles"] = ourSide(source, { detail: 0, raster: "cpu-tiles" }, settings);
    }
    if (gl) {
        sides["gl-instanced"] = ourSide(source, { detail: 0, raster: { plugin: "gl-instanced", timer: "finish" } }, settings);
    }
    // For lod alone, only the pictures are needed.
    const full = await race(source, 0, sides, bursts(path, places, frame || gl ? rounds : 0), `${start}-full`);
    if (frame) {
        printFull(WORK.frame, full["cpu-tiles"], full.playcanvas, info.splats < 10e6 ? 10 : 20);
    }
    if (gl) {
        printFull(WORK.gl, full["gl-instanced"], full.playcanvas, 1);
    }
    if (lod) {
        // The adapter `files` builds levels from the finest one, whatever levels the scene came with.
        const ours = ourSide(source, { max_splats: lodSplats, raster: "cpu-tiles", adapter: "files" }, settings);
        printReduced(await race(source, lodSplats, { "cpu-tiles": ours }, bursts(path, places, rounds), `${start}-lod`), full);
    }
    printNote(`The peer is ${full.playcanvas[0].driver}.`);
}
