import { defineConfig } from "vite";

// Only the harness page names the mock, so production has no import of it to shake out.
const loadMock = {
  name: "load-mock",
  transformIndexHtml: {
    order: "pre",
    handler: () => [{ tag: "script", attrs: { type: "module", src: "/src/mock/harness.js" } }],
  },
};

export default defineConfig(({ mode }) => ({
  plugins: mode === "harness" ? [loadMock] : [],
  worker: { format: "es" },
  build: {
    outDir: mode === "harness" ? "dist-harness" : "dist",
    // The font is small enough for Vite to inline it; a real one would ship as a file.
    assetsInlineLimit: 0,
    // Keeps the output free of code that is not the app's own.
    modulePreload: { polyfill: false },
  },
}));
