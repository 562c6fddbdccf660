// The table that scripts/bench prints, a line as soon as it is measured.

const WIDTHS = [-52, 11, 11, 9, 17, 9];

/** @type {(values: number[]) => number} */
export function median(values) {
    const sorted = [...values].sort((a, b) => a - b);
    return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** @type {(value: number) => string} */
const figure = (value) =>
    value.toLocaleString("en", Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** @type {(values: number[]) => string} */
export function spread(values) {
    const [low, high] = [Math.min(...values), Math.max(...values)].map(figure);
    return low === high ? low : `${low} to ${high}`;
}

/** @type {(cells: string[], verdict: string) => void} */
function printLine(cells, verdict) {
    if (cells[0].length > -WIDTHS[0]) {
        console.log(cells[0]);
        cells = ["", ...cells.slice(1)];
    }
    const padded = cells.map((cell, i) => (WIDTHS[i] < 0 ? cell.padEnd(-WIDTHS[i]) : cell.padStart(WIDTHS[i])));
    console.log(`${padded.join(" ")}  ${verdict}`.trimEnd());
}

/** @type {(title: string) => void} */
export function printHeading(title) {
    console.log(`\n${title}`);
    printLine(["Work", "Ours", "The peer", "Median", "Spread", "Target"], "");
}

/** @type {(text: string) => void} */
export const printNote = (text) => console.log(`    ${text}`);

/** @type {(work: string, why: string) => void} */
export const printSkipped = (work, why) => printLine([work], `not run: ${why}`);

/**
 * The median score is judged.
 * @param {string[]} start the first three cells
 * @param {number[]} scores
 * @param {string} unit
 * @param {number | undefined} target
 * @param {(score: number, target: number) => boolean} meets
 */
function printScores(start, scores, unit, target, meets) {
    const cells = [...start, figure(median(scores)) + unit, spread(scores)];
    if (target === undefined) {
        printLine(cells, "");
        return;
    }
    const short = scores.filter((score) => !meets(score, target)).length;
    const met = short ? `met, but not in ${short} of ${scores.length}` : "met";
    printLine([...cells, target + unit], meets(median(scores), target) ? met : "MISSED");
}

/** @typedef {{ours: number[], peer: number[]}} Pairs what the sides measured, turn by turn */

/** @type {(work: string, pairs: Pairs, unit: string) => string[]} */
const bothSides = (work, { ours, peer }, unit) => [work, ...[ours, peer].map((side) => `${figure(median(side))} ${unit}`)];

/**
 * How many times as much the peer takes.
 * @type {(work: string, pairs: Pairs, unit: string, least?: number) => void}
 */
export function printRatio(work, pairs, unit, least) {
    const ratios = pairs.ours.map((ours, i) => pairs.peer[i] / ours);
    printScores(bothSides(work, pairs, unit), ratios, "x", least, (score, target) => score >= target);
}

/**
 * How much higher our PSNR is.
 * @type {(work: string, pairs: Pairs, least: number) => void}
 */
export function printGain(work, pairs, least) {
    const gains = pairs.ours.map((ours, i) => ours - pairs.peer[i]);
    printScores(bothSides(work, pairs, "dB"), gains, " dB", least, (score, target) => score >= target);
}

/**
 * A time with no peer.
 * @type {(work: string, ms: number[], most?: number) => void}
 */
export function printTime(work, ms, most) {
    printScores([work, "", ""], ms, " ms", most, (score, target) => score <= target);
}
