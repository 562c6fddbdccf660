/* What the report's scripts share: the data's shape, elements and numbers. They are plain scripts
 * in one scope. Text from the data enters the page only as text nodes and canvas text. */
"use strict";

/**
 * docs/report.md describes a detail. Here its long strings are indices into Data.strings, and
 * `frames` may be fewer than the frame_count that it had.
 * @typedef {{frame: number, time_s: number, picture: number, psnr?: number, reference?: number,
 *     difference?: number}} Frame
 * @typedef {{axes: string, grows_upward: boolean, origin: number[], min: number[], max: number[],
 *     boxes: number, is_whole: boolean}} TileMap
 * @typedef {{series: Record<string, number[]>, path: Record<string, number[]>, percents: number[],
 *     stage_ms: Record<string, number[]>, stage_samples: Record<string, number>, map: TileMap,
 *     tile_loads: number[], frames: Frame[], frame_count: number}} Detail
 *
 * @typedef {{[key: string]: any}} Json
 * @typedef {{label: string, result: Json, detail?: Detail}} Run
 * @typedef {{tone: string, text: string, figures: string}} Line The text ends with the figures.
 * @typedef {{value: string, change: string, interval: string, words: string, tone: string}} Entry
 * @typedef {{label: string, is_headline: boolean, entries: Entry[]}} Row
 * @typedef {{first: number, count: number, is_long: boolean, heading: Line[], verdicts: Line[],
 *     notes: Line[], rows: Row[]}} Group
 * @typedef {{machines: Json[], runs: Run[], groups: Group[], overall: Row[], strings: string[],
 *     most_details: number, black_difference: number}} Data
 * @typedef {Node | string} Child
 */

/**
 * @param {string} name A tag, and its classes after dots.
 * @param {...Child} children
 * @returns {HTMLElement}
 */
function element(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const made = document.createElement(tag);
    made.classList.add(...classes);
    made.append(...children);
    return made;
}

/** @type {(text: string) => HTMLElement} */
const caption = (text) => element("p.caption", text);

/** @type {(title: string, ...children: Child[]) => HTMLElement} */
const section = (title, ...children) => element("section", element("h2", title), ...children);

/**
 * @param {Child[]} head
 * @param {HTMLElement[]} rows
 * @returns {HTMLElement}
 */
function table(head, rows) {
    const titles = head.length
        ? [element("tr", ...head.map((title) => element("th", element("span", title))))]
        : [];
    const whole = element("table", element("thead", ...titles), element("tbody", ...rows));
    return element("div.scroll", whole);
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {(index: number) => void} choose Called at once for the first.
 * @returns {HTMLElement}
 */
function chooser(label, options, choose) {
    const select = document.createElement("select");
    select.append(...options.map((text) => new Option(text)));
    select.onchange = () => choose(select.selectedIndex);
    choose(0);
    return element("label.chooser", element("span", label), select);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 * @returns {Map<string, T[]>} In the order of first appearance.
 */
function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        groups.has(key) ? groups.get(key).push(item) : groups.set(key, [item]);
    }
    return groups;
}

/** @type {(values: number[]) => number} */
const sum = (values) => values.reduce((total, value) => total + value, 0);

/** @type {(values: number[]) => number} */
const most = (values) => values.reduce((high, value) => Math.max(high, value), -Infinity);

/** @type {(value: unknown) => string} */
const asText = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @type {(value: number) => string} */
const figureText = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });

/**
 * @param {number} bytes The largest that is to be shown.
 * @returns {{name: string, factor: number}}
 */
function byteUnit(bytes) {
    const power = Math.min(Math.max(Math.floor(Math.log10(bytes) / 3), 0), 4);
    return { name: ["B", "kB", "MB", "GB", "TB"][power], factor: 1000 ** power };
}

/** @type {(bytes: number) => string} */
const bytesText = (bytes) =>
    `${(bytes / byteUnit(bytes).factor).toFixed(1)} ${byteUnit(bytes).name}`;

/** @type {(run: Run) => boolean} */
const isReference = (run) => run.result.knows_future === true;

/** @type {(run: Run, name: string) => string} */
const marked = (run, name) => (isReference(run) ? `${name} (reference)` : name);

/** @type {(data: Data, group: Group) => Run[]} */
const runsOf = (data, group) => data.runs.slice(group.first, group.first + group.count);
