/* Puts the page together. Only the chosen cell has charts, so a long sweep opens as fast as one. */
"use strict";

/* As many as there are colours. */
const SHOWN_AT_FIRST = COLOURS.length;

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @returns {Promise<Data>} */
function readData() {
    const packed = Uint8Array.from(atob(byId("data").textContent ?? ""), (c) => c.charCodeAt(0));
    const inflater = new DecompressionStream("deflate");
    const writer = inflater.writable.getWriter();
    writer.write(packed);
    writer.close();
    return new Response(inflater.readable).json();
}

/**
 * The sections on the runs of a cell, after a choice of which they show.
 * @param {Data} data
 * @param {Group} group
 * @returns {HTMLElement[]}
 */
function runSections(data, group) {
    const all = runsOf(data, group).flatMap((run, i) =>
        run.result.settings ? [{ run, style: styleOf(run, run.label, i) }] : [],
    );
    const boxes = all.map((_, i) =>
        Object.assign(document.createElement("input"), {
            type: "checkbox",
            checked: i < SHOWN_AT_FIRST,
        }),
    );
    const place = element("div");
    const choice = element(
        "div.legend.choice",
        "Show below:",
        ...all.map(({ style }, i) => element("label", boxes[i], legendKey(style))),
    );
    const update = () => {
        const ticked = all.filter((_, i) => boxes[i].checked);
        const shown = ticked.flatMap(({ run, style }) =>
            run.detail ? [{ run, style, detail: run.detail }] : [],
        );
        const charts =
            shown.length === 0
                ? []
                : [
                      memorySection(shown),
                      detailSection(shown),
                      stageSection(data, shown),
                      ...frameSection(data, shown),
                      mapSection(data, shown),
                  ];
        const hasRepeats = shown.some(({ run }) => run.result.repeats > 1);
        show(
            place,
            hasRepeats ? caption("What follows is of one repeat of each run.") : "",
            shown.length < ticked.length
                ? caption(`Only the first ${data.most_details} runs have charts of their own.`)
                : "",
            ...charts,
            provenance(
                data,
                ticked.map(({ run }) => run),
            ),
        );
    };
    choice.onchange = update;
    update();
    return all.length > 2 ? [choice, place] : [place];
}

/** @type {(data: Data, group: Group) => HTMLElement} */
const cellSummary = (data, group) =>
    element(
        "div.summary",
        metricTable(labelsOf(data, group), group.rows, group.is_long),
        element("div.aside", linesOf("notes", group.heading), linesOf("notes", group.notes)),
    );

/**
 * @param {Data} data
 * @returns {HTMLElement[]}
 */
function sweepSections(data) {
    const place = element("div");
    const choice = chooser(
        "Cell",
        data.groups.map((group) => cellName(data, group)),
        (index) => {
            const group = data.groups[index];
            show(
                place,
                element("section", linesOf("verdicts", group.verdicts), cellSummary(data, group)),
                ...runSections(data, group),
            );
        },
    );
    const select = /** @type {HTMLSelectElement} */ (choice.querySelector("select"));
    const cells = everyCell(data, (index) => {
        select.selectedIndex = index;
        select.dispatchEvent(new Event("change"));
    });
    const title = Object.assign(element("h2", "One cell in detail"), { id: "cell" });
    choice.classList.add("sticky");
    const means =
        data.overall.length === 0
            ? []
            : [
                  element("h3", "Means over the cells that have the figure"),
                  metricTable(labelsOf(data, data.groups[0]), data.overall, data.groups[0].is_long),
              ];
    return [
        element("section", ...means),
        ...budgetSection(data),
        section(`Each of the ${data.groups.length} cells`, cells),
        element("div", title, choice, place),
    ];
}

const whenShown = readData().then((data) => {
    const [only] = data.groups;
    show(
        byId("rest"),
        ...(data.groups.length > 1
            ? sweepSections(data)
            : [cellSummary(data, only), ...budgetSection(data), ...runSections(data, only)]),
    );
});
