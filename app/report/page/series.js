/* Memory and missing detail over time, and the stages' times. */
"use strict";

/** @typedef {{run: Run, detail: Detail, style: Style}} Shown */

/** @type {(Style & {key: string})[]} */
const LEDGER_PARTS = [
    { key: "resident_bytes", label: "resident", colour: "#bbd4e8", dash: [] },
    { key: "reserved_bytes", label: "reserved for loads", colour: "#eeaa33", dash: [] },
    { key: "releasing_bytes", label: "releasing", colour: "#882255", dash: [] },
];
/** @type {Style} */
const WANTED = { label: "wanted by the view", colour: "#00558c", dash: [30] };
/** @type {Style} */
const BUDGET = { label: "budget", colour: INK, dash: [2, 3] };

/** @type {(detail: Detail, key: string, factor: number) => Point[]} */
const overTime = ({ series }, key, factor) =>
    series.time_s.map((x, i) => ({ x, y: series[key][i] / factor }));

/** @type {(shown: Shown[], key: string) => number} */
const highest = (shown, key) => most(shown.flatMap(({ detail }) => detail.series[key]));

/**
 * @param {Shown[]} shown
 * @returns {Json}
 */
function timeAxis(shown) {
    const isVirtual = shown.every(({ run }) => run.result.settings.clock === "virtual");
    return axis(isVirtual ? "Time on the virtual clock (s)" : "Time (s)", {
        min: 0,
        max: highest(shown, "time_s") || 1,
        ticks: { includeBounds: false },
    });
}

/**
 * @param {Shown[]} shown
 * @returns {HTMLElement}
 */
function memorySection(shown) {
    const peak = most(
        shown.flatMap(({ detail: { series } }) =>
            series.time_s.map((_, i) => sum(LEDGER_PARTS.map(({ key }) => series[key][i]))),
        ),
    );
    /** @type {(run: Run) => number} That of this repeat, where the counter is a mean. */
    const budgetOf = (run) => run.result.settings.budget;
    /* A budget far above all use would flatten the rest. */
    const top = most([
        peak,
        highest(shown, "wanted_bytes"),
        ...shown.map(({ run }) => budgetOf(run)).filter((bytes) => bytes < 3 * peak),
    ]);
    const { name, factor } = byteUnit(top);
    const figures = shown.map(({ run, detail, style }) => {
        const x = timeAxis(shown);
        const isAlone = detail.series.time_s.length < 2;
        const parts = LEDGER_PARTS.map((part, i) => ({
            ...line(part, overTime(detail, part.key, factor)),
            stack: "ledger",
            order: 1,
            fill: i > 0 ? "-1" : "origin",
            borderWidth: 0,
            pointRadius: isAlone ? 4 : 0,
        }));
        const wanted = {
            ...line(WANTED, overTime(detail, "wanted_bytes", factor)),
            stack: "wanted",
            borderDash: [],
            borderWidth: 1.25,
        };
        const budget =
            budgetOf(run) > top
                ? []
                : [
                      {
                          ...line(
                              BUDGET,
                              [0, x.max].map((at) => ({ x: at, y: budgetOf(run) / factor })),
                          ),
                          stack: "budget",
                      },
                  ];
        const y = axis(`Pool memory (${name})`, {
            stacked: true,
            min: 0,
            suggestedMax: (1.03 * top) / factor,
        });
        return figure(
            `${style.label}, budget ${bytesText(budgetOf(run))}`,
            plot([...parts, wanted, ...budget], x, y),
        );
    });
    return section(
        "Memory over time",
        legend([...LEDGER_PARTS, WANTED, BUDGET]),
        panels(figures),
        caption(
            "The ledger's three parts, stacked. Where a point stands for several " +
                "frames, they are those of the fullest." +
                modelNote(shown.map(({ run }) => run)),
        ),
    );
}

/**
 * @param {Shown[]} shown
 * @returns {HTMLElement}
 */
function detailSection(shown) {
    /** @type {(title: string, key: string, unit: {name: string, factor: number}) => HTMLElement} */
    const chart = (title, key, { name, factor }) =>
        figure(
            title,
            plot(
                shown.map(({ detail, style }) => line(style, overTime(detail, key, factor))),
                timeAxis(shown),
                axis(`${title} (${name})`, { min: 0 }),
            ),
        );
    return section(
        "Missing detail and loading over time",
        legend(shown.map(({ style }) => style)),
        panels([
            chart("Missing detail", "missing_detail", { name: "% of the screen", factor: 0.01 }),
            chart("Loaded so far", "loaded_bytes", byteUnit(highest(shown, "loaded_bytes"))),
        ]),
        caption(
            "Missing detail is the share of the screen drawn coarser than “detail” asks, " +
                "whatever the budget allowed. Where a point stands for several frames, it is " +
                "their mean. Lines that agree hide each other." +
                modelNote(shown.map(({ run }) => run)),
        ),
    );
}

/**
 * @param {Data} data
 * @param {Shown[]} shown
 * @returns {HTMLElement}
 */
function stageSection(data, shown) {
    const stages = new Set(shown.flatMap(({ detail }) => Object.keys(detail.stage_ms)));
    const figures = [...stages].map((stage) => {
        const timed = shown.filter(({ detail }) => stage in detail.stage_ms);
        const datasets = timed.map(({ detail, style }) =>
            line(
                style,
                detail.stage_ms[stage]
                    .map((x, i) => ({ x, y: detail.percents[i] }))
                    .filter(({ x }) => x > 0),
            ),
        );
        const samples = timed.map(({ detail }) => detail.stage_samples[stage]);
        const times = datasets.flatMap(({ data }) => data.map((/** @type {Point} */ { x }) => x));
        const isWide = most(times) > 10 * Math.min(...times);
        const x = isWide
            ? axis("Time (ms, logarithmic)", {
                  type: "logarithmic",
                  ticks: {
                      maxRotation: 0,
                      major: { enabled: false },
                      autoSkipPadding: 8,
                      callback: (/** @type {number} */ ms) =>
                          /^1\.0/.test(ms.toExponential(1)) ? figureText(ms) : null,
                  },
              })
            : axis("Time (ms)", { min: 0, ticks: { maxRotation: 0 } });
        const y = axis("Frames within it (%)", { min: 0, max: 100, ticks: { stepSize: 25 } });
        const counts = [...new Set([Math.min(...samples), Math.max(...samples)])].join(" to ");
        return figure(`${stage}, n = ${counts}`, plot(datasets, x, y));
    });
    const inSoftware =
        data.machines.some((machine) => machine.gl_is_software) &&
        shown.some(({ run }) => run.result.memory.gpu_bytes > 0);
    return section(
        "Stage times",
        legend(shown.map(({ style }) => style)),
        panels(figures),
        caption(
            "Measured, over the frames in which a stage ran: further left is faster. " +
                "Neighbouring frames are not independent, so these show a shape and decide " +
                "nothing." +
                (inSoftware ? " OpenGL ran in software, not on a GPU." : ""),
        ),
    );
}
