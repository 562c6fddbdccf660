/* Bytes loaded and quality against the budget. */
"use strict";

/**
 * @typedef {object} Measure
 * @property {string} title
 * @property {(result: Json) => number | null} of
 * @property {(highest: number) => {name: string, factor: number}} unit
 * @property {boolean} [isLevel] It has no natural zero.
 * @property {boolean} [isRelative] Curves that lie close are told apart as changes from the first.
 */

/** @type {Measure[]} */
const MEASURES = [
    { title: "Loaded", of: (result) => result.counters.loaded_bytes, unit: byteUnit },
    {
        title: "Loaded, against the baseline",
        of: (result) => result.counters.loaded_bytes,
        unit: () => ({ name: "%", factor: 0.01 }),
        isRelative: true,
    },
    {
        title: "Missing detail",
        of: (result) => result.quality.missing_detail,
        unit: () => ({ name: "% of the screen", factor: 0.01 }),
    },
    {
        title: "PSNR",
        of: (result) => result.quality.psnr,
        unit: () => ({ name: "dB", factor: 1 }),
        isLevel: true,
    },
];

/** @type {(run: Run) => string} */
const budgetName = (run) => asText(run.result.sweep.budget);

/** @type {(run: Run) => string} */
const familyName = (run) =>
    Object.entries(run.result.sweep)
        .filter(([key]) => key !== "budget")
        .map(([key, value]) => `${key}=${asText(value)}`)
        .join(", ");

/** @type {(runs: Run[], of: (result: Json) => number | null) => number} NaN if one is missing. */
const meanOf = (runs, of) => sum(runs.map((run) => of(run.result) ?? NaN)) / runs.length;

/** @type {(runs: Run[]) => number} */
const meanBudget = (runs) => meanOf(runs, (result) => result.counters.budget_bytes);

/**
 * @param {Run[]} runs
 * @param {{name: string, factor: number}} unit
 * @returns {Json} With a tick at each of their budgets for which there is room.
 */
function budgetAxis(runs, unit) {
    const budgets = [...groupBy(runs, budgetName)]
        .map(([name, own]) => ({ name, value: meanBudget(own) / unit.factor }))
        .sort((a, b) => a.value - b.value);
    const [min, max] = [budgets[0].value, budgets[budgets.length - 1].value];
    /** @type {(scale: Json) => void} */
    const afterBuildTicks = (scale) => {
        const labelPx = Math.max(36, 7.5 * most(budgets.map(({ name }) => name.length)));
        const leastRatio = (max / min) ** (labelPx / (scale.chart.width - 70));
        scale.ticks = [];
        for (const { value } of budgets) {
            if (value >= leastRatio * (scale.ticks.at(-1)?.value ?? 0)) {
                scale.ticks.push({ value });
            }
        }
    };
    /** @type {(value: number) => string[]} */
    const callback = (value) => [
        budgets.find((budget) => budget.value === value)?.name ?? "",
        String(Number(value.toPrecision(3))),
    ];
    return axis(`Budget, as set and in ${unit.name} (logarithmic)`, {
        type: "logarithmic",
        min,
        max,
        afterBuildTicks,
        ticks: { maxRotation: 0, autoSkip: false, callback },
    });
}

/**
 * @param {Measure} measure
 * @param {{style: Style, runs: Run[], isBaseline: boolean}[]} variants
 * @param {boolean} isSwept
 * @returns {HTMLElement[]} None if it was not measured.
 */
function budgetFigure(measure, variants, isSwept) {
    const all = variants.flatMap(({ runs }) => runs);
    const values = all.flatMap((run) => measure.of(run.result) ?? []);
    const baseline = groupBy(variants[0].isBaseline ? variants[0].runs : [], budgetName);
    if (
        values.length === 0 ||
        (measure.isRelative && !(isSwept && baseline.size && variants.length > 1))
    ) {
        return [];
    }
    const unit = measure.unit(most(values));
    const y = axis(
        `${measure.title} (${unit.name})`,
        measure.isLevel && isSwept ? { grace: "5%" } : { beginAtZero: true },
    );
    /** @type {(runs: Run[]) => number} */
    const height = (runs) => {
        const mean = meanOf(runs, measure.of);
        const before = meanOf(baseline.get(budgetName(runs[0])) ?? [], measure.of);
        return (measure.isRelative ? mean / before - 1 : mean) / unit.factor;
    };
    if (!isSwept) {
        const labels = variants.map(({ style }) => style.label.match(/.{1,22}(?= |$)|.{22}/gsu));
        const datasets = [
            {
                data: variants.map(({ runs }) => height(runs)),
                maxBarThickness: 26,
                backgroundColor: variants.map(({ style }) => style.colour),
            },
        ];
        const names = { grid: { display: false }, ticks: { autoSkip: false } };
        const bars = figure(measure.title, {
            type: "bar",
            data: { labels, datasets },
            options: { indexAxis: "y", scales: { x: y, y: names } },
        });
        bars.style.setProperty("--height", `${70 + 30 * variants.length}px`);
        return [bars];
    }
    const bytes = byteUnit(most(all.map((run) => meanBudget([run]))));
    const x = budgetAxis(all, bytes);
    const datasets = variants.map(({ style, runs }) =>
        line(
            style,
            [...groupBy(runs, budgetName).values()]
                .map((cell) => ({ x: meanBudget(cell) / bytes.factor, y: height(cell) }))
                .sort((a, b) => a.x - b.x),
        ),
    );
    const curves = figure(measure.title, plot(datasets, x, y));
    curves.style.setProperty("--height", "320px");
    return [curves];
}

/**
 * @param {Run[]} runs
 * @param {string[]} names Of all variants.
 * @returns {HTMLElement[]}
 */
function budgetFigures(runs, names) {
    const variants = [...groupBy(runs, (run) => run.result.variant)]
        .map(([name, own]) => ({
            style: styleOf(own[0], name, names.indexOf(name)),
            runs: own,
            isBaseline: name === names[0],
        }))
        .sort((a, b) => Number(b.isBaseline) - Number(a.isBaseline));
    const isSwept = groupBy(runs, budgetName).size > 1;
    const words = [
        "Less loaded and less missing detail are better.",
        runs.some((run) => run.result.quality.psnr !== null) &&
            " PSNR is against the same views with every splat loaded: more is better, and 100 dB " +
                "stands for identical pictures.",
        runs.some(isReference) &&
            " The dashed policy knows the future demand. With tiles of unequal size it is a " +
                "reference, not a proven optimum.",
        modelNote(runs),
        !isSwept && " To get curves, sweep “budget”.",
    ];
    return [
        ...(isSwept ? [legend(variants.map(({ style }) => style))] : []),
        panels(MEASURES.flatMap((measure) => budgetFigure(measure, variants, isSwept))),
        caption(words.filter(Boolean).join("")),
    ];
}

/**
 * @param {Data} data
 * @returns {HTMLElement[]} None if no run passed.
 */
function budgetSection(data) {
    /** @type {(run: Run) => boolean} */
    const passed = (run) => !run.result.failed_check;
    const names = [...groupBy(data.runs, (run) => run.result.variant).keys()];
    const families = [...groupBy(data.runs, familyName)];
    const choices = families
        .map(([name, runs]) => ({ name, runs: runs.filter(passed) }))
        .filter(({ runs }) => runs.length > 0);
    /* Means can be compared only if each is over the same cells. */
    const whole = families.map(([, runs]) => runs).filter((runs) => runs.every(passed));
    if (whole.length > 1) {
        const which =
            whole.length < families.length
                ? `the ${whole.length} combinations with no failed run`
                : `all ${whole.length} combinations`;
        choices.unshift({ name: `the mean over ${which}`, runs: whole.flat() });
    }
    if (choices.length === 0) {
        return [];
    }
    const place = element("div");
    const choice = chooser(
        "Show",
        choices.map(({ name }) => name),
        (index) => show(place, ...budgetFigures(choices[index].runs, names)),
    );
    return [
        section(
            "Loading and quality against budget",
            ...(families.length > 1 ? [choice] : []),
            place,
            data.runs.every(passed) ? "" : caption("Failed runs are left out."),
        ),
    ];
}
