// Adds up the two policy suites over several scenes. The figures are exact, not timed.
import { basename, join } from "node:path";
import { ROOT, experiment } from "./tools.mjs";

/**
 * @typedef {import("./options.mjs").Options} Options
 * @typedef {{variant: string, sweep: object, counters: Record<string, number>, quality: Record<string, number | null>}} Run
 * @typedef {{name: string, runs: Record<string, Run>}} Case One scene, path and budget.
 */

/** @type {(suite: string, options: Options) => Case[]} */
function runSuite(suite, { scenes, settings }) {
    /** @type {Map<string, Case>} */
    const cases = new Map();
    for (const { source, path } of scenes) {
        const sweeps = [[], ...(path ? [[`sweep.camera.path=${JSON.stringify([path])}`]] : [])];
        /** @type {Run[]} */
        const runs = sweeps.flatMap(
            (sweep) =>
                experiment(join(ROOT, "configs", suite), source, ["logs=false", ...settings, ...sweep]).results.runs,
        );
        for (const entry of runs) {
            const key = JSON.stringify([source, entry.sweep]);
            const name = [source, ...Object.values(entry.sweep)].map((part) => basename(String(part))).join(" ");
            const found = cases.get(key) ?? { name, runs: {} };
            found.runs[entry.variant] = entry;
            cases.set(key, found);
        }
    }
    return [...cases.values()];
}

/** @type {(cases: Case[], figure: (one: Case) => number) => number} */
const total = (cases, figure) => cases.reduce((sum, one) => sum + figure(one), 0);
/** @type {(share: number) => string} */
const percent = (share) => `${(100 * share).toFixed(1)}%`;

/** @type {(cases: Case[]) => void} */
function printEviction(cases) {
    /** @type {(policy: string) => (one: Case) => number} */
    const loaded = (policy) => (one) => one.runs[policy].counters.loaded_bytes;
    const lru = total(cases, loaded("lru"));
    const gap = lru - total(cases, loaded("belady"));
    console.log(`\nEviction, ${cases.length} cases. "Worst" is against the better of lru and distance-weighted.`);
    console.table(Object.fromEntries(Object.keys(cases[0].runs).map((policy) => {
        /** @type {(one: Case) => number} */
        const excess = (one) => loaded(policy)(one) / Math.min(loaded("lru")(one), loaded("distance-weighted")(one)) - 1;
        const worst = cases.reduce((a, b) => (excess(b) > excess(a) ? b : a));
        const bytes = total(cases, loaded(policy));
        return [policy, { "loaded, MB": Math.round(bytes / 1e6), "gap closed": percent((lru - bytes) / gap), worst: percent(excess(worst)), in: worst.name }];
    })));
}

/** @type {(all: Case[]) => void} */
function printStreaming(all) {
    const variants = Object.keys(all[0].runs);
    const cases = all.filter((one) => one.runs[variants[0]].quality.missing_detail_warm !== null);
    /** @type {(variant: string) => number} */
    const missing = (variant) => total(cases, (one) => one.runs[variant].quality.missing_detail_warm ?? NaN);
    console.log(`\nOver the modelled link, ${cases.length} of ${all.length} cases that outlast their cold start.`);
    console.table(Object.fromEntries(variants.map((variant) => [variant, {
        "missing detail": percent(missing(variant) / cases.length),
        "of the first": percent(missing(variant) / missing(variants[0])),
        "fetched, MB": Math.round(total(cases, (one) => one.runs[variant].counters.fetched_bytes) / 1e6),
    }])));
}

/** @param {Options} options */
export function policies(options) {
    printEviction(runSuite("eviction-suite.json", options));
    printStreaming(runSuite("streaming-suite.json", options));
}
