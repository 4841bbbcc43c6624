// After this, load the folder `unpacked` at chrome://extensions.

import * as esbuild from "esbuild";
import tasklib from "tasklib/esbuild";

await esbuild.build({ entryPoints: ["popup.js"], bundle: true, outdir: "unpacked/js", plugins: [tasklib()] });
