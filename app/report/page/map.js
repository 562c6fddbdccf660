/* The path and the tiles, from above. */
"use strict";

/** @type {(Style & {least: number})[]} From ColorBrewer's YlOrBr, which darkens steadily. */
const LOAD_SHADES = [
    { least: 0, label: "never loaded", colour: "#eceff2", dash: [] },
    { least: 1, label: "once", colour: "#fff7bc", dash: [] },
    { least: 2, label: "twice", colour: "#fee391", dash: [] },
    { least: 3, label: "3 or 4 times", colour: "#fec44f", dash: [] },
    { least: 5, label: "5 to 8", colour: "#ec7014", dash: [] },
    { least: 9, label: "9 or more", colour: "#993404", dash: [] },
];
/** @type {Style} */
const PATH = { label: "path, from its start", colour: "#00558c", dash: [], marker: "circle" };

/**
 * @param {string} boxes
 * @param {Detail} detail
 * @returns {{box: number[], loads: number}[]} In the order of painting.
 */
function tilesOf(boxes, { map, tile_loads }) {
    const tiles = boxes.split(",").map((text, i) => ({
        box: text.split(" ").map((number, k) => Number(number) + map.origin[k % 2]),
        loads: tile_loads[i],
    }));
    /** @type {(box: number[]) => number} */
    const area = (box) => (box[2] - box[0]) * (box[3] - box[1]);
    return tiles.sort(
        (a, b) => Math.sign(a.loads) - Math.sign(b.loads) || area(b.box) - area(a.box),
    );
}

/**
 * @param {{box: number[], loads: number}[]} tiles
 * @param {Detail} detail
 * @returns {import("chart.js").Plugin}
 */
function mapPainter(tiles, { path, map }) {
    return {
        id: "map",
        beforeDatasetsDraw({ ctx: pen, chartArea, scales: { x, y } }) {
            Charts.helpers.clipArea(pen, chartArea);
            pen.strokeStyle = "#1c243040";
            pen.lineWidth = 0.5;
            for (const { box, loads } of tiles) {
                const [left, top] = [x.getPixelForValue(box[0]), y.getPixelForValue(box[1])];
                pen.beginPath();
                pen.rect(
                    left,
                    top,
                    x.getPixelForValue(box[2]) - left,
                    y.getPixelForValue(box[3]) - top,
                );
                pen.fillStyle =
                    LOAD_SHADES.filter(({ least }) => least <= loads).at(-1)?.colour ?? "";
                pen.fill();
                pen.stroke();
            }
            pen.beginPath();
            for (let i = 0; i < path.across.length; i += 5) {
                const [left, top] = [
                    x.getPixelForValue(path.across[i]),
                    y.getPixelForValue(path.along[i]),
                ];
                const angle = (path.heading_deg[i] * Math.PI * (map.grows_upward ? -1 : 1)) / 180;
                pen.moveTo(left, top);
                pen.lineTo(left + 11 * Math.cos(angle), top + 11 * Math.sin(angle));
            }
            pen.moveTo(x.getPixelForValue(path.across[0]), y.getPixelForValue(path.along[0]));
            path.across.forEach((across, i) =>
                pen.lineTo(x.getPixelForValue(across), y.getPixelForValue(path.along[i])),
            );
            Object.assign(pen, {
                strokeStyle: "#ffffffb0",
                lineWidth: 3.5,
                lineJoin: "round",
            }).stroke();
            pen.strokeStyle = PATH.colour;
            pen.lineWidth = 0.75;
            pen.stroke();
            Charts.helpers.unclipArea(pen);
        },
    };
}

/**
 * @param {Data} data
 * @param {Shown} shown
 * @returns {HTMLElement}
 */
function mapFigure(data, { detail, style }) {
    const { map, path } = detail;
    const ranges = [path.across, path.along].map((places, i) => {
        const [low, high] = [Math.min(map.min[i], ...places), Math.max(map.max[i], ...places)];
        return { middle: (low + high) / 2, span: 1.08 * (high - low) || 1 };
    });
    /* The axes' labels take a fixed room, so that one unit can be as long on both. */
    const room = [58, 46];
    /** @type {(scale: Json, i: number) => void} */
    const fit = (scale, i) => {
        const sides = [scale.chart.width - room[0], scale.chart.height - room[1]];
        const half = (most(ranges.map(({ span }, k) => span / sides[k])) * sides[i]) / 2;
        Object.assign(scale, { min: ranges[i].middle - half, max: ranges[i].middle + half });
    };
    const [x, y] = [0, 1].map((i) =>
        axis(`${map.axes[i]} (scene units)`, {
            reverse: i === 1 && !map.grows_upward,
            grid: { drawOnChartArea: false },
            ticks: { maxRotation: 0 },
            afterFit: (/** @type {Json} */ scale) =>
                Object.assign(scale, {
                    [i ? "width" : "height"]: room[1 - i],
                    paddingLeft: 0,
                    paddingRight: 0,
                    paddingTop: 0,
                    paddingBottom: 0,
                }),
            afterDataLimits: (/** @type {Json} */ scale) => fit(scale, i),
            /* Round ticks have widened the limits, and a label at the very edge would be cut. */
            afterBuildTicks(/** @type {Json} */ scale) {
                fit(scale, i);
                const reach = 0.47 * (scale.max - scale.min);
                scale.ticks = scale.ticks.filter(
                    (/** @type {Json} */ { value }) => Math.abs(value - ranges[i].middle) < reach,
                );
            },
        }),
    );
    const points = path.across.map((across, i) => ({ x: across, y: path.along[i] }));
    const config = plot(
        [{ ...line(PATH, points), pointRadius: points.map((_, i) => (i ? 0 : 4)) }],
        x,
        y,
    );
    Object.assign(config.options, { events: [], layout: { autoPadding: false } });
    config.plugins = [mapPainter(tilesOf(data.strings[map.boxes], detail), detail)];
    return figure(style.label, config);
}

/** @type {(data: Data, shown: Shown[]) => HTMLElement} */
const mapSection = (data, shown) =>
    section(
        "Path and tiles",
        legend([...LOAD_SHADES, PATH]),
        panels(shown.map((one) => mapFigure(data, one))),
        caption(
            "The tiles' bounds from above, by how often each was loaded. Where tiles overlap, " +
                "the smallest that was loaded is on top. Strokes from the path show where the " +
                "camera looked." +
                (shown.every(({ detail }) => detail.map.is_whole)
                    ? ""
                    : " The finest levels have too many tiles to draw: each counts for the " +
                      "tile above it, which takes the highest count."),
        ),
    );
