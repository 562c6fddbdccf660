// PlayCanvas's side, in the browser. It keeps the engine's defaults, and calls each frame itself so
// that the frame can be timed.
// @ts-expect-error: only the benchmark's own server has it.
import * as pc from "/packages/playcanvas/build/playcanvas.mjs";

/** @typedef {import("./cameras.mjs").Camera} Camera */

const QUIET_MS = 500;
const SETTLING_LIMIT_MS = 20 * 60 * 1000;

const canvas = document.body.appendChild(document.createElement("canvas"));
const app = new pc.Application(canvas, {
    graphicsDeviceOptions: { antialias: false, alpha: false },
});
const gl = app.graphicsDevice.gl;
const eye = new pc.Entity();
const state = { ready: false, wantsFrame: false };

/** @type {(ms: number) => Promise<void>} */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function update() {
    app.update(1 / 60);
    app.fire("framerender");
}

/**
 * Returns when the driver has finished the picture.
 * @param {Camera} camera
 */
function frame(camera) {
    eye.setPosition(new pc.Vec3(camera.eye));
    eye.lookAt(new pc.Vec3(camera.target), new pc.Vec3(camera.up));
    update();
    app.render();
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}

/**
 * @param {string} url
 * @param {typeof import("./cameras.mjs").LENS} lens
 * @param {number} splatBudget 0 draws every splat
 * @returns {Promise<string>} the engine's version and the driver's name
 */
export async function open(url, lens, splatBudget) {
    app.setCanvasFillMode(pc.FILLMODE_NONE, lens.width, lens.height);
    app.setCanvasResolution(pc.RESOLUTION_FIXED, lens.width, lens.height);
    eye.addComponent("camera", {
        fov: lens.fov,
        nearClip: lens.near,
        farClip: 1e5,
        clearColor: pc.Color.BLACK,
    });
    app.root.addChild(eye);
    app.scene.gsplat.splatBudget = splatBudget;
    app.systems.gsplat.on("frame:ready", (/** @type {[unknown, unknown, boolean, number]} */ ...[, , ready, loading]) => {
        state.ready = ready && loading === 0;
    });
    app.systems.gsplat.on("frame:request", () => (state.wantsFrame = true));

    const asset = new pc.Asset("scene", "gsplat", { url });
    await new Promise((resolve, reject) => {
        asset.once("load", resolve);
        asset.once("error", (/** @type {string} */ message) =>
            reject(new Error(`PlayCanvas cannot load it: ${message}`)),
        );
        app.assets.add(asset);
        app.assets.load(asset);
    });
    const scene = new pc.Entity();
    scene.addComponent("gsplat", { asset });
    if (splatBudget === 0) {
        scene.gsplat.lodRangeMax = 0;
    }
    app.root.addChild(scene);
    const driver = gl.getParameter(
        gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL,
    );
    return `PlayCanvas ${pc.version} on ${driver}`;
}

/**
 * Holds the camera still until all is loaded and sorted. Drawing is slow, so it waits for loads
 * without it. The engine calls itself ready even while it sorts, so the picture must also have
 * stopped changing.
 * @param {Camera} camera
 * @returns {Promise<{png: string, splats: number}>} the picture in base 64
 */
export async function settle(camera) {
    const limit = performance.now() + SETTLING_LIMIT_MS;
    for (let before = ""; ; ) {
        frame(camera);
        const png = canvas.toDataURL().split(",")[1];
        state.wantsFrame = false;
        for (let quiet = 0; quiet < QUIET_MS; quiet += 20) {
            await sleep(20);
            update();
            quiet = app.assets.list().some((/** @type {any} */ asset) => asset.loading) ? 0 : quiet;
        }
        if (state.ready && !state.wantsFrame && png === before) {
            return { png, splats: app.renderer._gsplatCount };
        }
        before = png;
        if (performance.now() > limit) {
            throw new Error("PlayCanvas did not finish loading");
        }
    }
}

/**
 * The engine sorts in a worker, and no frame waits for that.
 * @param {Camera[]} cameras
 * @returns {Promise<number[]>} each frame's milliseconds
 */
export async function time(cameras) {
    const ms = [];
    for (const camera of cameras) {
        const start = performance.now();
        frame(camera);
        ms.push(performance.now() - start);
        await sleep(0);
    }
    return ms;
}
