// The command line of scripts/bench.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

/**
 * @typedef {object} Scene
 * @property {string} source a file's absolute path, or a name that only splatloom knows
 * @property {string} [path]
 * @property {number[]} [eye]
 * @property {number[]} [target]
 * @property {number[]} [up]
 */
/** @typedef {ReturnType<typeof readOptions>} Options */

const USUAL_ROWS = ["cull", "sort", "frame", "lod", "gl", "read", "pack", "plan", "gpu"];
const ALL_ROWS = [...USUAL_ROWS, "policies", "verdicts"];

const USAGE = `usage: scripts/bench [OPTION...] [SCENE [CAMERA...]]...

Takes turns with each peer, checks that both computed the same, and prints how many times as long
the peer takes: the median, and the spread over the views, places or rounds. The status is 1 if a
row fails or the two sides disagree, and not for a missed target. The default scene is
synthetic:museum, which takes seconds, since the peers of most rows cannot read it.

Rows
  cull      cpu-simd, beside a flat vector sweep
  sort      radix, beside Highway's VQSort
  frame     a whole frame of cpu-tiles with every splat, beside PlayCanvas
  lod       the same with levels of detail, beside its streamed mode; for a streamed SOG
  gl        a whole frame of gl-instanced, beside PlayCanvas on the same GL driver
  read      the time and memory to read each format, beside splat-transform. The scene is
            converted once, into build-peers/reading, which takes minutes for a million splats
  pack      beside three halvings by splat-transform, which take half a minute a million
  plan      selection, residency and plugin calls, beside the cull and sort of the same frames
  gpu       the cull, sort and draw of every splat at 1920x1080, where there is a GPU
and only if they are named
  policies  the totals of the two policy suites over the scenes
  verdicts  how often the verdicts of \`splatloom run\` are right

Options
  --rows A,B,...   only these
  --rounds N       turns at reading and packing, and frames at each place (default: 3)
  --places N       along the camera's path (default: 4)
  --lod N          the splats allowed to each side in that row (default: 1000000)
  --trials N       for verdicts (default: 100)
  --isa NAME       for cull and sort: avx512, avx2, neon or portable
  --set KEY=VALUE  a setting for splatloom's frames and policies. For lod it builds its own
                   levels, unless this is adapter=streamed-sog
  --out DIR        for the screenshots (default: results/bench)

The camera, for the scene before it
  --path FILE      keyframes; without them, the eye circles the target
  --eye=X,Y,Z      (default: outside the scene's bounds)
  --target=X,Y,Z   (default: their middle)
  --up=X,Y,Z       (default: the guess that \`splatloom info\` shows)`;

/** @type {(message: string) => never} */
function refuse(message) {
    console.error(`bench: ${message}\nscripts/bench --help lists the rows and the options.`);
    process.exit(2);
}

/** @type {(text: string) => number} */
const count = (text) => (/^[1-9]\d*$/.test(text) ? Number(text) : refuse(`"${text}" is not a whole number above 0`));

/** @type {(text: string) => number[]} */
function vector(text) {
    const numbers = text.split(",").map((part) => (part.trim() ? Number(part) : NaN));
    return numbers.length === 3 && numbers.every(Number.isFinite) ? numbers : refuse(`"${text}" is not X,Y,Z`);
}

/** @type {(name: string) => string} */
const file = (name) => (existsSync(name) ? resolve(name) : refuse(`${name}: no such file`));

/**
 * The peers know a scene that is a folder only by its index.
 * @type {(name: string) => string}
 */
const sourceOf = (name) =>
    /^(synthetic|https?):/.test(name)
        ? name
        : file([join(name, "lod-meta.json"), join(name, "meta.json")].find(existsSync) ?? name);

function parse() {
    const text = /** @type {const} */ ({ type: "string" });
    try {
        return parseArgs({
            options: {
                ...{ rows: text, rounds: text, places: text, lod: text, trials: text, isa: text, out: text },
                ...{ path: text, eye: text, target: text, up: text },
                set: { type: "string", multiple: true },
                help: { type: "boolean", short: "h" },
            },
            allowPositionals: true,
            tokens: true,
        });
    } catch (error) {
        return refuse(/** @type {Error} */ (error).message);
    }
}

export function readOptions() {
    const { values, tokens } = parse();
    if (values.help) {
        console.log(USAGE);
        process.exit(0);
    }
    /** @type {Scene[]} */
    const scenes = [];
    for (const token of tokens) {
        if (token.kind === "positional") {
            scenes.push({ source: sourceOf(token.value) });
        } else if (token.kind === "option" && ["path", "eye", "target", "up"].includes(token.name)) {
            const scene = scenes.at(-1) ?? refuse(`--${token.name} must follow its scene`);
            Object.assign(scene, { [token.name]: (token.name === "path" ? file : vector)(token.value ?? "") });
        }
    }
    const rows = values.rows?.split(",") ?? USUAL_ROWS;
    for (const row of rows.filter((name) => !ALL_ROWS.includes(name))) {
        refuse(`no row "${row}"; there are ${ALL_ROWS.join(", ")}`);
    }
    return {
        scenes: scenes.length ? scenes : [{ source: "synthetic:museum" }],
        rows,
        rounds: count(values.rounds ?? "3"),
        places: count(values.places ?? "4"),
        lodSplats: count(values.lod ?? "1000000"),
        trials: count(values.trials ?? "100"),
        isa: values.isa ?? "auto",
        settings: values.set ?? [],
        out: resolve(values.out ?? "results/bench"),
    };
}
