// Drives page.mjs in Chromium, with the system's GL driver.
import { once } from "node:events";
import { createReadStream, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { PACKAGES, requirePackage } from "../tools.mjs";
import { LENS } from "./cameras.mjs";

/** @typedef {import("./compare.mjs").Side} Side */

const GL_FLAGS = ["--enable-gpu", "--ignore-gpu-blocklist", "--use-gl=angle", "--use-angle=gl"];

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
 * Opens the scene for as long as `use` runs.
 * @template Result
 * @param {string} file
 * @param {number} splatBudget 0 for every splat
 * @param {(side: Side) => Promise<Result>} use
 */
export async function withPeer(file, splatBudget, use) {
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
        const page = await browser.newPage({ viewport: { width: LENS.width, height: LENS.height } });
        page.on("pageerror", (/** @type {Error} */ error) => console.error(`PlayCanvas: ${error}`));
        const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
        await page.goto(`http://127.0.0.1:${port}/`);
        /** @type {(name: string, ...values: unknown[]) => Promise<any>} */
        const call = (name, ...values) =>
            page.evaluate(`import("/bench/page.mjs").then((m) => m.${name}(...${JSON.stringify(values)}))`);

        const driver = await call("open", `/scene/${encodeURIComponent(basename(file))}`, LENS, splatBudget);
        return await use(async ([first, ...timed], picture) => {
            const { png, splats } = await call("settle", first);
            writeFileSync(picture, png, "base64");
            return { ms: await call("time", timed), splats, picture, driver };
        });
    } finally {
        await browser.close();
        server.close();
    }
}
