/* Runs at the end of a report, and holds what it shows against results.json and frames.csv. The
 * page's address names one of CHECKS after its "#". If all is well, it logs only "passed". */
"use strict";

/** @type {(id: string) => string} */
const fileText = (id) =>
    new TextDecoder().decode(
        Uint8Array.from(atob(byId(id).textContent ?? ""), (c) => c.charCodeAt(0)),
    );

/** @type {Json} */
const saved = JSON.parse(fileText("results.json"));
/** @type {Json[]} */
const savedRuns = saved.runs;

/**
 * @param {unknown} found
 * @param {unknown} expected
 * @returns {void}
 */
function same(found, expected) {
    const [a, b] = [found, expected].map((value) =>
        JSON.stringify(value, (_, item) =>
            typeof item === "number" ? Number(item.toPrecision(9)) : item,
        ),
    );
    if (a !== b) {
        throw new Error(`${a} is not ${b}`);
    }
}

/** @type {(text: string, part: string) => void} */
const has = (text, part) => same(text.includes(part) ? part : text, part);

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) =>
    /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @type {(selector: string, within?: ParentNode) => string[]} */
const texts = (selector, within) => all(selector, within).map((one) => one.textContent ?? "");

/** @type {(title: string) => HTMLElement} */
const under = (title) =>
    /** @type {HTMLElement} */ (
        all("h2").find((heading) => heading.textContent?.startsWith(title))?.parentElement
    );

/** @type {(title: string) => Json[]} */
const chartsUnder = (title) =>
    all(".chart canvas", under(title)).map(
        (canvas) =>
            /** @type {Json} */ (Charts.getChart(/** @type {HTMLCanvasElement} */ (canvas))),
    );

/**
 * A dataset's heights in bytes, by the unit that the chart's axis names.
 * @param {Json} chart
 * @param {string} label
 * @returns {number[]}
 */
function bytesIn(chart, label) {
    const power = ["(B)", "(kB)", "(MB)"].findIndex((unit) =>
        chart.options.scales.y.title.text.endsWith(unit),
    );
    return pointsOf(chart, label).map(({ y }) => y * 1000 ** power);
}

/** @type {(chart: Json, label: string) => Point[]} */
const pointsOf = (chart, label) =>
    chart.data.datasets.find((/** @type {Json} */ set) => set.label === label).data;

/**
 * @param {number} run
 * @param {string} name
 * @returns {number[]}
 */
function csvColumn(run, name) {
    const [head, ...rows] = fileText("frames.csv")
        .split("\n")
        .map((row) => row.split(","));
    return rows
        .filter((row) => row[0] === String(run))
        .map((row) => Number(row[head.indexOf(name)]));
}

/**
 * @param {string} label
 * @param {string} option
 * @returns {void}
 */
function pick(label, option) {
    const menu = /** @type {HTMLSelectElement} */ (
        all(".chooser").find((one) => one.firstChild?.textContent === label)?.lastChild
    );
    menu.value = option;
    menu.dispatchEvent(new Event("change"));
}

/**
 * @param {number[]} runs
 * @returns {void}
 */
function checkMemory(runs) {
    const charts = chartsUnder("Memory");
    same(charts.length, runs.length);
    runs.forEach((run, i) => {
        same(bytesIn(charts[i], "resident"), csvColumn(run, "resident_bytes"));
        same(bytesIn(charts[i], "reserved for loads"), csvColumn(run, "reserved_bytes"));
        same(bytesIn(charts[i], "releasing"), csvColumn(run, "releasing_bytes"));
        same(bytesIn(charts[i], "wanted by the view"), csvColumn(run, "wanted_bytes"));
        same(bytesIn(charts[i], "budget")[0], savedRuns[run].counters.budget_bytes);
    });
}

/** @type {Record<string, () => void | Promise<void>>} */
const CHECKS = {
    async pictures() {
        same(texts("h2"), [
            "Verdict",
            "Loading and quality against budget",
            "Memory over time",
            "Missing detail and loading over time",
            "Stage times",
            "Worst frames",
            "Path and tiles",
            "Machine, hashes and settings",
        ]);
        checkMemory([0, 1]);
        same(
            chartsUnder("Loading")[2].data.datasets[0].data,
            savedRuns.map((run) => run.quality.psnr),
        );
        const [missing, loaded] = chartsUnder("Missing");
        for (const { variant, counters, quality, timings_ms, hashes } of savedRuns) {
            same(bytesIn(loaded, variant).at(-1), counters.loaded_bytes);
            const share = sum(pointsOf(missing, variant).map(({ y }) => y / 100)) / counters.frames;
            same([share > 0, Math.abs(share - quality.missing_detail) < 1e-5], [true, true]);
            const times = pointsOf(chartsUnder("Stage")[0], variant);
            same(
                [50, 95, 100].map((percent) => times.find(({ y }) => y === percent)?.x),
                [timings_ms.plan.p50, timings_ms.plan.p95, timings_ms.plan.max],
            );
            for (const hash of [hashes.scene, ...Object.values(hashes.plugins)]) {
                has(under("Machine").innerText, hash);
            }
        }
        has(under("Missing").innerText, "modelled, not measured: they come from the link model");
        has(under("Machine").innerText, "software and not a GPU");
        has(under("Stage").innerText, "in software, not on a GPU");
        await Promise.all([...document.images].map((image) => image.decode()));
        same(
            [...document.images].map((image) => image.naturalWidth),
            Array(2 * 3 * 3).fill(96),
        );
        const { x, y } = chartsUnder("Path")[0].scales;
        const [across, along] = [x, y].map((scale) =>
            Math.abs(scale.getPixelForValue(1) - scale.getPixelForValue(0)),
        );
        same((across / along).toFixed(2), "1.00");
    },

    sweep() {
        /** @type {(path: string, variant: string) => number[]} */
        const loaded = (path, variant) =>
            savedRuns
                .filter((run) => run.sweep["camera.path"] === path && run.variant === variant)
                .map((run) => run.counters.loaded_bytes)
                .reverse();
        same(
            bytesIn(chartsUnder("Loading")[0], "lru"),
            loaded("walk", "lru").map((bytes, i) => (bytes + loaded("turn", "lru")[i]) / 2),
        );
        const means = ["lru", "fifo", "best"].map(
            (variant) => sum([...loaded("walk", variant), ...loaded("turn", variant)]) / 4,
        );
        same(texts("td span", all("tbody tr")[0]), means.map(bytesText));
        pick("Show", "camera.path=turn");
        same(bytesIn(chartsUnder("Loading")[0], "best (reference)"), loaded("turn", "best"));
        same(
            pointsOf(chartsUnder("Loading")[1], "fifo").map(({ y }) => y),
            loaded("turn", "fifo").map((bytes, i) => 100 * (bytes / loaded("turn", "lru")[i] - 1)),
        );
        has(under("Loading").innerText, "a reference, not a proven optimum");
        const charts = Object.keys(Charts.instances).length;
        /* A real click would also add to the history, and then no script may close the window. */
        all("a", under("Each"))[3].dispatchEvent(new Event("click"));
        checkMemory([9, 10, 11]);
        same(Object.keys(Charts.instances).length, charts);
        all(".choice input")[1].click();
        checkMemory([9, 11]);
        same(document.images.length, 0);
    },

    long() {
        const [metrics] = all(".metrics");
        same(
            texts("tbody th", metrics),
            savedRuns.map((run) => run.cell),
        );
        same(
            texts("td:first-of-type span", metrics),
            savedRuns.map((run) => bytesText(run.counters.loaded_bytes)),
        );
        same(texts("thead th", metrics).includes("Tiles evicted"), false);
        all(".more input")[0].click();
        same(texts("thead th", metrics).includes("Tiles evicted"), true);
    },

    names() {
        const [first, second] = savedRuns.map((run) => run.variant);
        has(first, "\x3c/script>\x3c!--\u2028");
        same(texts("h1"), [saved.name]);
        has(saved.name, "<b>\ufffd&lt;");
        has(texts(".verdicts")[0], second);
        same(texts("thead th").slice(1, 3), [first, second]);
        same(texts("figcaption", under("Path")), [first, second]);
        has(under("Machine").innerText, "<b>\ufffd&lt;.loom");
        same(all("b").length, 0);
        same(texts("figcaption", under("Frames")), Array(2).fill("Frame 1, at 0.00 s"));
    },

    failures() {
        has(texts(".verdicts .fault").join(), savedRuns[1].failed_check);
        same(texts(".fault", under("Each")), ["failed", "no result", "no result"]);
        same(chartsUnder("Loading")[0].data.labels, [["good"]]);
        pick("Cell", savedRuns[2].cell);
        same(texts("h2").includes("Memory over time"), false);
    },

    alone() {
        checkMemory([0]);
        same(document.images.length, 0);
    },
};

whenShown
    .then(async () => {
        await CHECKS[location.hash.slice(1)]();
        same(document.body.innerText.match(/.*\b(undefined|NaN|nan|null|Infinity)\b.*/), null);
        same(all(".chart canvas").length, Object.keys(Charts.instances).length);
        same(document.documentElement.scrollWidth, document.documentElement.clientWidth);
        same(performance.getEntriesByType("resource"), []);
        return "passed";
    })
    .catch((error) => error.stack)
    .then((outcome) => {
        console.log(outcome);
        close();
    });
