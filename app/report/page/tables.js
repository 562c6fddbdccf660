/* The figures and verdicts as text, and what they were measured with. */
"use strict";

/** @type {(kind: string, lines: Line[]) => HTMLElement} */
const linesOf = (kind, lines) =>
    element(
        `div.${kind}`,
        ...lines.map(({ tone, text, figures }) =>
            element(
                `p.${tone}`,
                element("strong", text.slice(0, text.length - figures.length)),
                figures,
            ),
        ),
    );

/**
 * @param {Entry} entry
 * @returns {HTMLElement}
 */
function entryOf({ value, change, interval, words, tone }) {
    const made = element("td", element("span", value));
    if (change && change !== "=") {
        made.append(
            element(`small.${tone}`, change),
            element("small", interval === "exact" ? "" : interval),
        );
    }
    made.title = [words, interval].filter(Boolean).join("; ");
    return made;
}

/** @type {() => HTMLElement} */
const tableKey = () =>
    element(
        "p.caption",
        "Changes are from the baseline, which comes first: ",
        element("small.better", "better"),
        ", ",
        element("small.worse", "worse"),
        " or ",
        element("small.unclear", "no clear difference"),
        ". One without a mark has no verdict. A range is a 95% interval over the repeats.",
    );

/**
 * @param {string[]} labels
 * @param {Row[]} rows
 * @param {boolean} isLong Then each run has a row, and each figure a column.
 * @returns {HTMLElement} The main figures, with the others a click away, and a key.
 */
function metricTable(labels, rows, isLong) {
    const place = element(isLong ? "div.tall" : labels.length <= 3 ? "div.abreast" : "div");
    /** @type {(name: string, entries: Entry[]) => HTMLElement} */
    const rowOf = (name, entries) => element("tr", element("th", name), ...entries.map(entryOf));
    /** @type {(shown: Row[]) => HTMLElement} */
    const tableOf = (shown) =>
        isLong
            ? table(
                  ["", ...shown.map((row) => row.label)],
                  labels.map((label, i) =>
                      rowOf(
                          label,
                          shown.map((row) => row.entries[i]),
                      ),
                  ),
              )
            : table(
                  ["", ...labels],
                  shown.map((row) => rowOf(row.label, row.entries)),
              );
    const box = Object.assign(document.createElement("input"), { type: "checkbox" });
    const more = rows.every((row) => row.is_headline)
        ? ""
        : element("label.more", box, ` Show all ${rows.length} figures`);
    const update = () =>
        place.replaceChildren(tableOf(rows.filter((row) => row.is_headline || box.checked)));
    box.onchange = update;
    update();
    return rows.length === 0
        ? element("div")
        : element("div.metrics", place, more, labels.length > 1 ? tableKey() : "");
}

/** @type {(data: Data, group: Group) => string[]} */
const labelsOf = (data, group) => runsOf(data, group).map((run) => marked(run, run.label));

/** @type {(data: Data, group: Group) => string} */
const cellName = (data, group) => data.runs[group.first].result.cell;

/**
 * One figure of every cell and variant.
 * @param {Data} data
 * @param {(index: number) => void} open Shows a cell.
 * @returns {HTMLElement}
 */
function everyCell(data, open) {
    const rows = [
        ...groupBy(
            data.groups.flatMap((group) => group.rows),
            (row) => row.label,
        ).values(),
    ];
    const keys = Object.keys(data.runs[0].result.sweep).join(" · ");
    const place = element("div.tall");
    const choice = chooser(
        "Figure",
        rows.map(([row]) => row.label),
        (index) => {
            const cells = data.groups.map((group, number) => {
                const link = element(
                    "a",
                    Object.values(data.runs[group.first].result.sweep).map(asText).join(" · "),
                );
                link.setAttribute("href", "#cell");
                link.onclick = () => open(number);
                const entries = group.rows.find(
                    (row) => row.label === rows[index][0].label,
                )?.entries;
                return element(
                    "tr",
                    element("th", link),
                    ...runsOf(data, group).map((run, i) =>
                        run.result.failed_check
                            ? element(
                                  "td",
                                  element(
                                      "small.fault",
                                      run.result.settings ? "failed" : "no result",
                                  ),
                              )
                            : entries
                              ? entryOf(entries[i])
                              : element("td", "-"),
                    ),
                );
            });
            place.replaceChildren(table([keys, ...labelsOf(data, data.groups[0])], cells));
        },
    );
    return element("div", choice, place);
}

/**
 * @param {unknown} json
 * @param {string} key
 * @returns {[string, string][]} Its values by their dotted keys.
 */
function flatten(json, key = "") {
    if (Array.isArray(json)) {
        const short = json.map((item) =>
            typeof item === "number" ? Number(item.toPrecision(7)) : item,
        );
        return [[key, short.map(asText).join(", ")]];
    }
    if (json && typeof json === "object") {
        return Object.entries(json).flatMap(([name, value]) =>
            flatten(value, key ? `${key}.${name}` : name),
        );
    }
    return json === null || json === undefined ? [] : [[key, asText(json)]];
}

/** @type {(pairs: [string, string][]) => HTMLElement} */
const facts = (pairs) =>
    element(
        "dl",
        ...pairs.map(([key, value]) => element("div", element("dt", key), element("dd", value))),
    );

/**
 * What the runs share is said once, after a table of where they differ.
 * @param {Run[]} runs
 * @param {(result: Json) => Json} part
 * @returns {HTMLElement}
 */
function sameAndDifferent(runs, part) {
    const maps = runs.map((run) => new Map(flatten(part(run.result))));
    /** @type {[string, string][]} */
    const same = [];
    const grid = [["", ...runs.map((run) => run.label)]];
    for (const key of new Set(maps.flatMap((map) => [...map.keys()]))) {
        const values = maps.map((map) => map.get(key) ?? "-");
        if (new Set(values).size === 1) {
            same.push([key, values[0]]);
        } else {
            grid.push([key, ...values]);
        }
    }
    /* The longer way runs down the page. */
    const [head, ...body] =
        grid.length > runs.length ? grid : grid[0].map((_, i) => grid.map((row) => row[i]));
    const rows = body.map(([name, ...values]) =>
        element("tr", element("th", name), ...values.map((text) => element("td", text))),
    );
    return element("div.facts", grid.length > 1 ? table(head, rows) : "", facts(same));
}

/**
 * @param {Data} data
 * @param {Run[]} runs
 * @returns {HTMLElement}
 */
function provenance(data, runs) {
    const machines = data.machines.flatMap(({ gl_is_software, ...machine }, i) => {
        if (gl_is_software) {
            machine.gl_renderer += ", which is software and not a GPU";
        }
        return [
            element("h3", i ? "Another machine that ran jobs" : "Machine"),
            element("div.facts", facts(flatten(machine))),
        ];
    });
    const ofRuns =
        runs.length === 0
            ? []
            : [
                  element("h3", "Hashes"),
                  sameAndDifferent(runs, ({ hashes, demand_hash }) => ({ ...hashes, demand_hash })),
                  element("h3", "Scene"),
                  sameAndDifferent(runs, ({ scene }) => scene),
                  element("h3", "Settings"),
                  sameAndDifferent(runs, ({ settings }) => settings),
              ];
    return section("Machine, hashes and settings", ...machines, ...ofRuns);
}
