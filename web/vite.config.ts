import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { defineConfig } from "vite";

const wasmPath = createRequire(import.meta.url).resolve("@mujoco/mujoco/mujoco.wasm");

export default defineConfig({
  base: "./",
  define: { WASM_BYTES: statSync(wasmPath).size },
  build: { emptyOutDir: true, chunkSizeWarningLimit: 1000, reportCompressedSize: false },
  // With this, `vite build` builds both of the environments.
  builder: {},
  environments: {
    client: {
      build: {
        outDir: "../src/nakmuay/assets/page",
        assetsInlineLimit: 0,
        license: { fileName: "licences.md" },
        // MuJoCo's loader imports this only when it runs in Node.
        rolldownOptions: { external: ["module"] },
      },
    },
    // One script and one style sheet, which `nakmuay brain` writes into its report.
    replay: {
      consumer: "client",
      build: {
        outDir: "../src/nakmuay/assets/replay",
        copyPublicDir: false,
        license: { fileName: "licences.md" },
        rolldownOptions: {
          input: { replay: "src/replay/main.ts" },
          output: { entryFileNames: "replay.js", assetFileNames: "replay[extname]" },
        },
      },
    },
  },
});
