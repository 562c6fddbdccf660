// Adds up configs/eviction-suite.json and configs/streaming-suite.json over several scenes.
// scripts/bench-policies runs it.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/**
 * @typedef {{scene: string, paths: string[]}} Scene
 * @typedef {{variant: string, sweep: object, counters: Record<string, number>, quality: Record<string, number | null>}} Run
 * @typedef {{name: string, runs: Record<string, Run>}} Case One scene, path and budget.
 */

const { values, tokens } = parseArgs({
    options: { set: { type: "string", multiple: true }, path: { type: "string", multiple: true } },
    allowPositionals: true,
    tokens: true,
});
const sets = (values.set ?? []).flatMap((setting) => ["--set", setting]);

/** @type {Scene[]} */
const scenes = [];
for (const token of tokens) {
    if (token.kind === "positional") {
        scenes.push({ scene: token.value, paths: [] });
    } else if (token.kind === "option" && token.name === "path") {
        if (scenes.length === 0) {
            console.error("bench-policies: a --path must follow its scene");
            process.exit(2);
        }
        scenes[scenes.length - 1].paths.push(token.value ?? "");
    }
}
if (scenes.length === 0) {
    scenes.push({ scene: "synthetic:museum", paths: [] });
}

/** @type {(config: string, scene: string, more: string[]) => Run[]} */
function run(config, scene, more) {
    const out = mkdtempSync(join(tmpdir(), "splatloom-"));
    try {
        const args = ["run", join(ROOT, "configs", config), "--scene", scene, "--out", out, "--set", "logs=false"];
        execFileSync(join(ROOT, "build/bin/splatloom"), [...args, ...sets, ...more], { stdio: ["ignore", "ignore", "inherit"] });
        return JSON.parse(readFileSync(join(out, "results.json"), "utf8")).runs;
    } finally {
        rmSync(out, { recursive: true });
    }
}

/** @type {(config: string) => Case[]} */
function runSuite(config) {
    /** @type {Map<string, Case>} */
    const cases = new Map();
    for (const { scene, paths } of scenes) {
        const own = paths.length > 0 ? run(config, scene, ["--set", `sweep.camera.path=${JSON.stringify(paths)}`]) : [];
        for (const entry of [...run(config, scene, []), ...own]) {
            const key = JSON.stringify([scene, entry.sweep]);
            const name = [scene, ...Object.values(entry.sweep)].map((part) => basename(String(part))).join(" ");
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

printEviction(runSuite("eviction-suite.json"));
printStreaming(runSuite("streaming-suite.json"));
