import * as esbuild from "esbuild";
import tasklib from "tasklib/esbuild";

const options = { entryPoints: ["main.js"], bundle: true, outdir: "www/js", plugins: [tasklib()] };

if (process.argv.includes("--serve")) {
  const context = await esbuild.context({ ...options, write: false });
  const { port } = await context.serve({ servedir: "www", host: "127.0.0.1", port: Number(process.env.PORT ?? 8000) });
  console.log(`Open http://127.0.0.1:${port}/`);
} else {
  await esbuild.build(options);
}
