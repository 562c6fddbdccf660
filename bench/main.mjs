// Runs the rows that scripts/bench is asked for.
import { pack, read } from "./files.mjs";
import { gpu } from "./gpu.mjs";
import { cull, plan, sort } from "./kernels.mjs";
import { readOptions } from "./options.mjs";
import { frames } from "./playcanvas/compare.mjs";
import { policies } from "./policies.mjs";
import { printHeading } from "./table.mjs";
import { verdicts } from "./verdicts.mjs";

const options = readOptions();

/**
 * Keeps the steps of which a row is asked for. Each is its rows and the function that prints them.
 * @template Step
 * @param {[string[], Step][]} steps
 */
const chosen = (steps) => steps.filter(([rows]) => rows.some((row) => options.rows.includes(row)));

/**
 * A step that fails does not stop the others.
 * @type {(rows: string[], step: () => unknown) => Promise<void>}
 */
async function attempt(rows, step) {
    try {
        await step();
    } catch (error) {
        const asked = rows.filter((row) => options.rows.includes(row));
        console.log(`FAILED: ${asked.join(", ")}: ${/** @type {Error} */ (error).message}`);
        process.exitCode = 1;
    }
}

const sceneSteps = chosen([
    [["cull"], cull],
    [["sort"], sort],
    [["frame", "gl", "lod"], frames],
    [["read"], read],
    [["pack"], pack],
    [["plan"], plan],
    [["gpu"], gpu],
]);
for (const scene of sceneSteps.length ? options.scenes : []) {
    printHeading(scene.source);
    for (const [rows, step] of sceneSteps) {
        await attempt(rows, () => step(scene, options));
    }
}
for (const [rows, step] of chosen([[["policies"], policies], [["verdicts"], verdicts]])) {
    await attempt(rows, () => step(options));
}
