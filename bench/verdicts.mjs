// How often `splatloom run` calls two identical variants different, and how often it finds a sorter
// that is 20% slower. Each trial is one cell of a sweep, with real processes and real times.
//
//   node bench/verdicts.mjs BUILD_FOLDER [TRIALS [REPEATS]]
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

/** @typedef {{variant: string, differences: Record<string, {verdict: string, estimate: number}>}} Comparison */

const [build = "build", trials = "100", repeats = "10"] = process.argv.slice(2);
const SORT = "timings_ms.sort.p50";

/** @type {(...words: string[]) => void} */
function splatloom(...words) {
    execFileSync(resolve(build, "bin/splatloom"), words, { stdio: ["ignore", "ignore", "inherit"] });
}

/** @type {(folder: string) => Comparison[]} */
function runTrials(folder) {
    const [scene, config, out] = ["scene.loom", "trials.json", "out"].map((name) => join(folder, name));
    splatloom("pack", "synthetic:museum?splats=300000", "-o", scene);
    const settings = {
        scene,
        detail: 0,
        prefetch: "none",
        raster: "none",
        // Workers would fall asleep during the planted wait, and make the slowdown more than 20%.
        threads: 1,
        camera: { path: "orbit", frames: 20 },
        warm_up: 5,
        logs: false,
        repeats: Number(repeats),
        variants: [
            { name: "baseline", sorting: "radix" },
            { name: "same", sorting: "radix" },
            { name: "slowed", sorting: resolve(build, "bench/sorting-slowed.so") },
        ],
        // On this path and link, the seed only numbers the trials.
        sweep: { "link.seed": Array.from({ length: Number(trials) }, (_, trial) => trial) },
    };
    writeFileSync(config, JSON.stringify(settings));
    splatloom("run", config, "--out", out);
    return JSON.parse(readFileSync(join(out, "results.json"), "utf8")).comparisons;
}

/** @type {(comparisons: Comparison[], variant: string, figure: string) => void} */
function tally(comparisons, variant, figure) {
    const entries = comparisons.filter((one) => one.variant === variant).map((one) => one.differences[figure]);
    const counts = ["better", "worse", "no clear difference"].map(
        (verdict) => `${entries.filter((entry) => entry.verdict === verdict).length} ${verdict}`,
    );
    const ratios = entries.map((entry) => entry.estimate).sort((a, b) => a - b);
    const median = ratios[ratios.length >> 1].toFixed(3);
    console.log(`${variant.padEnd(7)} ${figure.padEnd(21)} median ratio ${median}: ${counts.join(", ")}`);
}

const folder = mkdtempSync(join(tmpdir(), "splatloom-verdicts-"));
try {
    const comparisons = runTrials(folder);
    console.log(`${trials} trials of ${repeats} repeats, against the baseline:`);
    for (const figure of ["plan.p50", "cull.p50", "sort.p50", "frame.p50", "frame.p95"]) {
        tally(comparisons, "same", `timings_ms.${figure}`);
    }
    tally(comparisons, "slowed", SORT);
} finally {
    rmSync(folder, { recursive: true });
}
