// The npm packages, which scripts/bench-frames installs outside the sources.
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";

export const PACKAGES = fileURLToPath(new URL("../../build-peers/node_modules/", import.meta.url));
export const requirePackage = createRequire(PACKAGES);
