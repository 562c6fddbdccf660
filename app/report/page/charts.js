/* One look for every chart. */
"use strict";

/**
 * @typedef {import("chart.js").ChartConfiguration<any>} ChartConfig
 * @typedef {{label: string, colour: string, dash: number[], marker?: string}} Style
 * @typedef {{x: number, y: number}} Point
 */

/** @type {typeof import("chart.js").Chart & {helpers: Json}} */
const Charts = Reflect.get(window, "Chart");

const INK = "#1c2430";

/* Okabe and Ito's, and two of Paul Tol's, which stay apart under colour blindness. The markers
 * tell them apart on a grey printer. */
const COLOURS = [
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#882255",
    "#8a8a8a",
];
const MARKERS = ["circle", "rect", "triangle", "rectRot", "crossRot", "cross", "star"];

Object.assign(Charts.defaults, {
    animation: false,
    color: "#47515e",
    borderColor: "#e6e9ee",
    locale: "en",
    maintainAspectRatio: false,
});
Charts.defaults.font.family = getComputedStyle(document.body).fontFamily;
Reflect.set(Charts.defaults.scales.linear.ticks, "maxTicksLimit", 8);
Charts.defaults.plugins.legend.display = false;
/* A printer shows more than a plain screen does. */
Reflect.set(Charts.defaults, "devicePixelRatio", Math.max(devicePixelRatio, 2));

/**
 * @param {Run} run
 * @param {string} name
 * @param {number} index Among those that are compared.
 * @returns {Style}
 */
function styleOf(run, name, index) {
    return {
        label: marked(run, name),
        colour: isReference(run) ? INK : COLOURS[index % COLOURS.length],
        dash: isReference(run) ? [6, 4] : [],
        marker: MARKERS[index % MARKERS.length],
    };
}

/**
 * @param {Style} style Without a marker or dashes, it stands for an area.
 * @returns {HTMLElement}
 */
function legendKey(style) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 60, height: 24 });
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(2, 2);
    pen.strokeStyle = pen.fillStyle = style.colour;
    pen.lineWidth = style.marker || style.dash.length ? 1.75 : 12;
    pen.setLineDash(style.dash);
    pen.stroke(new Path2D("M0 6H30"));
    pen.setLineDash([]);
    if (style.marker) {
        Charts.helpers.drawPoint(
            pen,
            { pointStyle: style.marker, radius: 4, borderWidth: 1 },
            15,
            6,
        );
    }
    return element("span.key", canvas, element("span", style.label));
}

/** @type {(styles: Style[]) => HTMLElement} */
const legend = (styles) => element("div.legend", ...styles.map(legendKey));

/**
 * @param {Style} style
 * @param {Point[]} points
 * @returns {Json} A dataset, with a marker on about eight of its points.
 */
function line(style, points) {
    const step = Math.ceil(points.length / 8);
    const offset = Math.floor((MARKERS.indexOf(style.marker ?? "") * step) / MARKERS.length);
    const radius = style.marker ? (step > 1 ? 3 : 4) : 0;
    return {
        label: style.label,
        data: points,
        showLine: true,
        borderWidth: 1.75,
        borderColor: style.colour,
        backgroundColor: style.colour,
        borderDash: style.dash,
        borderJoinStyle: "round",
        pointStyle: style.marker,
        pointBorderWidth: 1.5,
        clip: 6,
        pointRadius: points.map((_, i) => (i % step === offset || points.length < 2 ? radius : 0)),
    };
}

/** @type {(text: string, more?: Json) => Json} */
const axis = (text, more) => ({ type: "linear", title: { display: true, text }, ...more });

/**
 * @param {Json[]} datasets
 * @param {Json} x
 * @param {Json} y
 * @returns {ChartConfig}
 */
function plot(datasets, x, y) {
    /** @type {(item: import("chart.js").TooltipItem<"scatter">) => string} */
    const label = ({ dataset, parsed }) =>
        `${dataset.label}: ${figureText(parsed.y)} at ${figureText(parsed.x)}`;
    return {
        type: "scatter",
        data: { datasets },
        options: {
            scales: { x, y },
            interaction: { mode: "nearest", intersect: false },
            plugins: { tooltip: { callbacks: { label } } },
        },
    };
}

/** @type {Map<HTMLCanvasElement, ChartConfig>} */
const undrawn = new Map();

/**
 * @param {string} title
 * @param {ChartConfig} config It is drawn by `show`, when it has a size.
 * @returns {HTMLElement}
 */
function figure(title, config) {
    const canvas = document.createElement("canvas");
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", title);
    undrawn.set(canvas, config);
    return element("figure", element("figcaption", title), element("div.chart", canvas));
}

/** @type {(figures: HTMLElement[]) => HTMLElement} */
const panels = (figures) =>
    element([1, 2, 4].includes(figures.length) ? "div.panels" : "div.panels.three", ...figures);

/**
 * Replaces what `place` holds, and draws the figures that are in the page by now.
 * @param {HTMLElement} place
 * @param {...Child} children
 * @returns {void}
 */
function show(place, ...children) {
    place.querySelectorAll("canvas").forEach((canvas) => Charts.getChart(canvas)?.destroy());
    place.replaceChildren(...children);
    for (const [canvas, config] of undrawn) {
        if (canvas.isConnected) {
            undrawn.delete(canvas);
            new Charts(canvas, config);
        }
    }
}

/**
 * @param {Run[]} runs
 * @returns {string} A sentence, with a space before it, if a model times their loads.
 */
function modelNote(runs) {
    const modelled = runs.map((run) => run.result.settings).filter((s) => s.clock === "virtual");
    if (modelled.length === 0) {
        return "";
    }
    return modelled.some(({ link }) => link.bandwidth > 0 || link.latency > 0)
        ? " Load times are modelled, not measured: they come from the link model."
        : " Load times are modelled, not measured: every load arrives at once.";
}
