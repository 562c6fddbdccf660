// Comparing screenshots.
import { readFileSync } from "node:fs";
import { requirePackage } from "../tools.mjs";

/** @param {string} file */
function readRgb(file) {
    /** @type {Uint8Array} */
    const rgba = requirePackage("pngjs").PNG.sync.read(readFileSync(file)).data;
    return rgba.filter((_, i) => i % 4 !== 3);
}

/** @type {(a: Uint8Array, at: (i: number) => number) => number} */
const psnrOf = (a, at) =>
    10 * Math.log10((255 * 255 * a.length) / a.reduce((sum, x, i) => sum + (x - at(i)) ** 2, 0));

/** @type {(first: string, second: string) => number} */
export function psnr(first, second) {
    const other = readRgb(second);
    return psnrOf(readRgb(first), (i) => other[i]);
}

/**
 * What the best picture of one colour scores against this one: the mark of having drawn nothing.
 * @param {string} file
 */
export function blankPsnr(file) {
    const rgb = readRgb(file);
    const means = [0, 0, 0];
    rgb.forEach((x, i) => (means[i % 3] += (3 * x) / rgb.length));
    return psnrOf(rgb, (i) => means[i % 3]);
}
