/* Each run's worst frames, beside the reference. */
"use strict";

/**
 * @param {string} title
 * @param {string} webp In base64.
 * @returns {HTMLElement}
 */
function picture(title, webp) {
    const image = Object.assign(new Image(), { alt: title, src: `data:image/webp;base64,${webp}` });
    const made = element("figure.picture", element("figcaption", title), image);
    image.onclick = () => made.parentElement?.classList.toggle("enlarged");
    return made;
}

/**
 * @param {Data} data
 * @param {Frame} frame
 * @returns {HTMLElement[]}
 */
function picturesOf({ strings }, { frame, time_s, psnr, picture: own, reference, difference }) {
    const title = `Frame ${frame}, at ${time_s.toFixed(2)} s`;
    if (psnr === undefined || reference === undefined || difference === undefined) {
        return [picture(title, strings[own])];
    }
    return [
        picture(`${title}: ${psnr < 100 ? `${psnr.toFixed(1)} dB` : "identical"}`, strings[own]),
        picture("Reference", strings[reference]),
        picture("Difference", strings[difference]),
    ];
}

/**
 * @param {Data} data
 * @param {Shown[]} shown
 * @returns {HTMLElement[]} None if nothing was drawn.
 */
function frameSection(data, shown) {
    const drawn = shown.filter(({ detail }) => detail.frame_count > 0);
    if (drawn.length === 0) {
        return [];
    }
    const parts = drawn.flatMap(({ detail, style }) => [
        element("h3", style.label),
        ...detail.frames.map((frame) => element("div.pictures", ...picturesOf(data, frame))),
        detail.frames.length === detail.frame_count
            ? ""
            : caption(
                  `Left out for this file's size: ${detail.frame_count - detail.frames.length}.`,
              ),
    ]);
    const isJudged = drawn.some(({ run }) => run.result.quality.psnr !== null);
    const words = isJudged
        ? element(
              "p.caption",
              "The sampled frames with the lowest PSNR, beside the same view with every " +
                  "splat loaded. The difference is that of the colour channel furthest off: ",
              element(
                  "span.key",
                  "0",
                  element("i.ramp"),
                  `${data.black_difference} of 255 or more.`,
              ),
              " It and the PSNR come from the exact pictures; those here are reduced and " +
                  "compressed. Click one to enlarge it.",
          )
        : caption("There is no reference to compare them with, since “quality” is false.");
    return [section(isJudged ? "Worst frames" : "Frames", words, ...parts)];
}
