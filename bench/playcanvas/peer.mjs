// Drives page.mjs in Chromium, with the system's GL driver.
import { once } from "node:events";
import { createReadStream, existsSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { LENS } from "./cameras.mjs";
import { PACKAGES, requirePackage } from "./packages.mjs";

/** @typedef {import("./compare.mjs").Job} Job */
/** @typedef {import("./compare.mjs").Burst} Burst */

const GL_FLAGS = ["--enable-gpu", "--ignore-gpu-blocklist", "--use-gl=angle", "--use-angle=gl"];

/**
 * The file that stands for a scene, which may be named by its folder.
 * @param {string} scene
 */
function sceneFile(scene) {
    return [join(scene, "lod-meta.json"), join(scene, "meta.json")].find(existsSync) ?? scene;
}

/**
 * Serves an empty page, and each folder under its name, to this machine only.
 * @param {Record<string, string>} folders
 */
async function serve(folders) {
    const server = createServer((request, response) => {
        const path = normalize(decodeURIComponent(String(request.url).split("?")[0]));
        const [, name, ...rest] = path.split("/");
        const file = Object.hasOwn(folders, name) ? join(folders[name], ...rest) : "";
        const status = file ? statSync(file, { throwIfNoEntry: false }) : undefined;
        if (status?.isFile()) {
            const type = file.endsWith(".mjs") ? "text/javascript" : "application/octet-stream";
            response.writeHead(200, { "content-type": type, "content-length": status.size });
            createReadStream(file).pipe(response);
        } else {
            response.writeHead(name ? 404 : 200, { "content-type": "text/html" }).end("<body>");
        }
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    return server;
}

/**
 * @param {Job} job
 * @returns {Promise<{name: string, bursts: Burst[]}>}
 */
export async function runPeer(job) {
    const file = sceneFile(job.scene);
    const browser = await requirePackage("playwright-core").chromium.launch({
        executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
        // A software driver's frame can take longer than the watchdog allows.
        args: [...GL_FLAGS, "--disable-gpu-watchdog"],
        // Chromium's sandbox refuses to run as root.
        chromiumSandbox: process.getuid?.() !== 0,
    });
    const bench = fileURLToPath(new URL(".", import.meta.url));
    const server = await serve({ bench, packages: PACKAGES, scene: dirname(file) });
    try {
        const page = await browser.newPage({
            viewport: { width: LENS.width, height: LENS.height },
        });
        page.on("pageerror", (/** @type {Error} */ error) => console.error(`PlayCanvas: ${error}`));
        const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
        await page.goto(`http://127.0.0.1:${port}/`);
        /** @type {(name: string, ...values: unknown[]) => Promise<any>} */
        const call = (name, ...values) =>
            page.evaluate(
                `import("/bench/page.mjs").then((m) => m.${name}(...${JSON.stringify(values)}))`,
            );

        const name = await call(
            "open",
            `/scene/${encodeURIComponent(basename(file))}`,
            job.splatBudget,
        );
        const bursts = [];
        for (const [place, [first, ...rest]] of job.bursts.entries()) {
            console.error(`PlayCanvas: place ${place + 1} of ${job.bursts.length}`);
            const { png, splats } = await call("settle", first);
            const picture = join(job.out, `playcanvas-${place + 1}.png`);
            writeFileSync(picture, png, "base64");
            bursts.push({ ms: await call("time", rest), splats, picture });
        }
        return { name, bursts };
    } finally {
        await browser.close();
        server.close();
    }
}
