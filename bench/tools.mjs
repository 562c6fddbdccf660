// Running splatloom and other programs.
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const SPLATLOOM = join(ROOT, "build/bin/splatloom");

// scripts/bench installs the npm packages here.
export const PACKAGES = join(ROOT, "build-peers/node_modules/");
export const requirePackage = createRequire(PACKAGES);

export const SCRATCH = mkdtempSync(join(tmpdir(), "splatloom-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true, force: true }));
// A handler lets the line above run. It is reached once the child, which got the signal too, ends.
process.on("SIGINT", () => process.exit(130));

/**
 * Returns what the program printed, or throws its messages.
 * @param {string[]} command
 * @param {{env?: NodeJS.ProcessEnv, showsProgress?: boolean}} how
 */
export function run([program, ...words], { env, showsProgress } = {}) {
    const done = spawnSync(program, words, {
        env: { ...process.env, ...env },
        stdio: ["ignore", "pipe", showsProgress && process.stderr.isTTY ? "inherit" : "pipe"],
        encoding: "utf8",
        maxBuffer: Infinity,
    });
    if (done.signal === "SIGINT") {
        process.exit(130);
    }
    if (done.status !== 0) {
        throw new Error(done.error?.message ?? (done.stderr?.trim() || `${basename(program)} failed`));
    }
    return done.stdout;
}

/** @type {(settings: string[]) => string[]} */
export const asOptions = (settings) => settings.flatMap((setting) => ["--set", setting]);

/**
 * @typedef {{min: number[], max: number[], up: number[], splats: number, mean_opacity: number}} Info
 * @type {(source: string) => Info}
 */
export const describe = (source) => JSON.parse(run([SPLATLOOM, "info", "--json", source]));

/**
 * Returns the file's path.
 * @type {(name: string, value: object) => string}
 */
export function writeJson(name, value) {
    writeFileSync(join(SCRATCH, name), JSON.stringify(value));
    return join(SCRATCH, name);
}

/** @type {(file: string) => Record<string, string>[]} */
function readCsv(file) {
    const lines = existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : [];
    const [keys, ...rows] = lines.map((line) => line.split(","));
    return rows.map((row) => Object.fromEntries(keys.map((key, i) => [key, row[i]])));
}

/**
 * `splatloom run`: its results.json, and the rows of its frames.csv.
 * @param {string} config
 * @param {string} source
 * @param {string[]} settings each KEY=VALUE
 * @returns {{results: any, frames: Record<string, string>[]}}
 */
export function experiment(config, source, settings) {
    // A job kept from another call would give that call's times.
    const out = join(SCRATCH, "results");
    rmSync(out, { recursive: true, force: true });
    run([SPLATLOOM, "run", config, "--scene", source, "--out", out, ...asOptions(settings)], {
        showsProgress: true,
    });
    return {
        results: JSON.parse(readFileSync(join(out, "results.json"), "utf8")),
        frames: readCsv(join(out, "frames.csv")),
    };
}
