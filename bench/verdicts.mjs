// How often `splatloom run` calls two identical variants different, and how often it finds a sorter
// that is 20% slower. Each trial is one cell of a sweep, with real processes and real times.
import { join } from "node:path";
import { median } from "./table.mjs";
import { ROOT, SCRATCH, SPLATLOOM, experiment, run, writeJson } from "./tools.mjs";

/** @typedef {{variant: string, differences: Record<string, {verdict: string, estimate: number}>}} Comparison */

const REPEATS = 10;

/** @type {(trials: number) => Comparison[]} */
function runTrials(trials) {
    const scene = join(SCRATCH, "trials.loom");
    run([SPLATLOOM, "pack", "synthetic:museum?splats=300000", "-o", scene]);
    const config = writeJson("trials.json", {
        detail: 0,
        prefetch: "none",
        raster: "none",
        // Workers would fall asleep during the planted wait, and make the slowdown more than 20%.
        threads: 1,
        camera: { path: "orbit", frames: 20 },
        warm_up: 5,
        logs: false,
        repeats: REPEATS,
        variants: [
            { name: "baseline", sorting: "radix" },
            { name: "same", sorting: "radix" },
            { name: "slowed", sorting: join(ROOT, "build/bench/sorting-slowed.so") },
        ],
        // On this path and link, the seed only numbers the trials.
        sweep: { "link.seed": Array.from({ length: trials }, (_, trial) => trial) },
    });
    return experiment(config, scene, []).results.comparisons;
}

/** @type {(comparisons: Comparison[], variant: string, timing: string) => void} */
function tally(comparisons, variant, timing) {
    const entries = comparisons.filter((one) => one.variant === variant).map((one) => one.differences[`timings_ms.${timing}`]);
    const counts = ["better", "worse", "no clear difference"].map(
        (verdict) => `${entries.filter((entry) => entry.verdict === verdict).length} ${verdict}`,
    );
    const ratio = median(entries.map((entry) => entry.estimate)).toFixed(3);
    console.log(`${variant.padEnd(7)} ${timing.padEnd(10)} median ratio ${ratio}: ${counts.join(", ")}`);
}

/** @param {import("./options.mjs").Options} options */
export function verdicts({ trials }) {
    const comparisons = runTrials(trials);
    console.log(`\n${trials} trials of ${REPEATS} repeats, against the baseline:`);
    for (const timing of ["plan.p50", "cull.p50", "sort.p50", "frame.p50", "frame.p95"]) {
        tally(comparisons, "same", timing);
    }
    tally(comparisons, "slowed", "sort.p50");
}
