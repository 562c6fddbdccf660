// Writes .splat and .ksplat, which splat-transform reads but cannot write, from one of its PLYs.
import { readFileSync, writeFileSync } from "node:fs";

const SH_C0 = 0.28209479177387814;
/** @type {(value: number) => number} */
const byte = (value) => Math.max(0, Math.min(255, Math.round(value)));

/**
 * Gets a record, and its centre and linear scales, unit rotation and RGBA bytes.
 * @typedef {(record: Buffer, shape: number[], rotation: number[], rgba: number[]) => void} Put
 */

/**
 * @param {string} plyPath
 * @param {string} path
 * @param {number} headerBytes
 * @param {number} recordBytes
 * @param {Put} put
 * @param {(out: Buffer, count: number) => void} finish
 */
function convert(plyPath, path, headerBytes, recordBytes, put, finish = () => {}) {
    const ply = readFileSync(plyPath);
    const start = ply.indexOf("end_header\n") + "end_header\n".length;
    const names = [...ply.toString("latin1", 0, start).matchAll(/property float (\w+)/g)].map((m) => m[1]);
    const count = (ply.length - start) / (4 * names.length);
    const out = Buffer.alloc(headerBytes + count * recordBytes);
    for (let i = 0; i < count; i++) {
        /** @type {(name: string) => number} */
        const get = (name) => ply.readFloatLE(start + 4 * (i * names.length + names.indexOf(name)));
        const rotation = ["rot_0", "rot_1", "rot_2", "rot_3"].map(get);
        const opacity = names.includes("opacity") ? 1 / (1 + Math.exp(-get("opacity"))) : get("opacity_linear");
        put(
            out.subarray(headerBytes + i * recordBytes),
            [...["x", "y", "z"].map(get), ...["scale_0", "scale_1", "scale_2"].map(get).map(Math.exp)],
            rotation.map((part) => part / Math.hypot(...rotation)),
            [...["f_dc_0", "f_dc_1", "f_dc_2"].map((name) => 0.5 + SH_C0 * get(name)), opacity].map((v) => byte(255 * v)),
        );
    }
    finish(out, count);
    writeFileSync(path, out);
}

/** @type {(plyPath: string, path: string) => void} */
export function writeSplat(plyPath, path) {
    convert(plyPath, path, 0, 32, (record, shape, rotation, rgba) => {
        shape.forEach((value, k) => record.writeFloatLE(value, 4 * k));
        record.set([...rgba, ...rotation.map((part) => byte(128 + 128 * part))], 24);
    });
}

/**
 * One section at compression level 0, without SH.
 * @type {(plyPath: string, path: string) => void}
 */
export function writeKsplat(plyPath, path) {
    /** @type {Put} */
    const put = (record, shape, rotation, rgba) => {
        [...shape, ...rotation].forEach((value, k) => record.writeFloatLE(value, 4 * k));
        record.set(rgba, 40);
    };
    convert(plyPath, path, 4096 + 1024, 44, put, (out, count) => {
        [0x100, 1, 1, count, count].forEach((word, k) => out.writeUInt32LE(word, 4 * k));
        [count, count].forEach((word, k) => out.writeUInt32LE(word, 4096 + 4 * k));
    });
}
