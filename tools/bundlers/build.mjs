// Builds app/ with each bundler under its common options, each into a folder of out/.
import { writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { promisify } from "node:util";

import { rspack } from "@rspack/core";
import esbuild from "esbuild";
import HtmlWebpackPlugin from "html-webpack-plugin";
import MiniCssExtractPlugin from "mini-css-extract-plugin";
import * as vite from "vite";
import webpack from "webpack";

const APP = resolve("app");
const HASHED = { filename: "js/[name].[contenthash:8].js", assetModuleFilename: "media/[name].[hash:8][ext]" };
const SPLIT = { runtimeChunk: "single", splitChunks: { chunks: "all", minSize: 0 } };

// For webpack and Rspack.
const WEBPACK_OPTIONS = {
  plain: {},
  hashed: { output: { ...HASHED, publicPath: "/" } },
  split: { output: HASHED, optimization: SPLIT },
  "split-unhashed": { optimization: SPLIT },
  "named-ids": { optimization: { ...SPLIT, chunkIds: "named" } },
  unminified: { output: HASHED, optimization: { ...SPLIT, minimize: false } },
  es5: { target: ["web", "es5"], optimization: SPLIT },
  es2022: { target: ["web", "es2022"], optimization: SPLIT },
  "own-global": { output: { chunkLoadingGlobal: "shop" }, optimization: SPLIT },
  "hash-in-query": { output: { filename: "[name].js?v=[contenthash:8]" } },
  "full-hash": { output: { filename: "[name].[fullhash].js" } },
  modules: { output: { ...HASHED, module: true }, optimization: SPLIT },
  "own-css": { output: HASHED, ownCss: true },
};
const VITE_OPTIONS = {
  plain: {},
  "relative-base": { base: "./" },
  "sub-path": { base: "/shop/" },
  flat: { build: { assetsDir: "" } },
  unminified: { build: { minify: false } },
  "one-sheet": { build: { cssCodeSplit: false } },
  "no-preload": { build: { modulePreload: false } },
};
const ESBUILD_OPTIONS = {
  plain: {},
  hashed: { minify: true, entryNames: "[name]-[hash]", chunkNames: "js/[name]-[hash]", assetNames: "media/[name]-[hash]" },
  "public-path": { minify: true, publicPath: "/" },
  unsplit: { minify: true, splitting: false },
};

function packer(bundle, Html, CssExtract) {
  return async (folder, { ownCss, output, ...options }) => {
    const css = ownCss ? { type: "css" } : { type: "javascript/auto", use: [CssExtract.loader, "css-loader"] };
    const stats = await promisify(bundle)({
      mode: "production",
      devtool: false,
      context: APP,
      entry: "./main.js",
      experiments: ownCss ? { css: true } : {},
      output: { path: folder, ...output },
      module: { rules: [{ test: /\.css$/, ...css }, { test: /\.svg$/, type: "asset/resource" }] },
      plugins: [new Html({ scriptLoading: output?.module ? "module" : "defer" }), ...(ownCss ? [] : [new CssExtract()])],
      ...options,
    });
    if (stats.hasErrors()) throw new Error(stats.toString("errors-only"));
  };
}

function withVite(folder, { build, ...options }) {
  const output = { outDir: folder, assetsInlineLimit: 0, ...build };
  return vite.build({ root: APP, configFile: false, logLevel: "error", worker: { format: "es" }, build: output, ...options });
}

async function withEsbuild(folder, options) {
  const { metafile } = await esbuild.build({
    entryPoints: ["app/main.js"],
    // esbuild leaves a worker's URL as it is written, so it would name a source file.
    plugins: [{ name: "no-worker", setup: (on) => on.onLoad({ filter: /orders\.js$/ }, () => ({ contents: 'export * from "../price.js"' })) }],
    outdir: folder,
    bundle: true,
    splitting: true,
    format: "esm",
    loader: { ".svg": "file" },
    metafile: true,
    ...options,
  });
  const [script, { cssBundle }] = Object.entries(metafile.outputs).find(([, each]) => each.entryPoint === "app/main.js");
  const tags = `<link rel="stylesheet" href="${relative(folder, cssBundle)}"><script type="module" src="${relative(folder, script)}"></script>`;
  writeFileSync(`${folder}/index.html`, `<!doctype html><title>Shop</title>${tags}`);
}

for (const [bundler, build, variants] of [
  ["webpack", packer(webpack, HtmlWebpackPlugin, MiniCssExtractPlugin), WEBPACK_OPTIONS],
  ["rspack", packer(rspack, rspack.HtmlRspackPlugin, rspack.CssExtractRspackPlugin), WEBPACK_OPTIONS],
  ["vite", withVite, VITE_OPTIONS],
  ["esbuild", withEsbuild, ESBUILD_OPTIONS],
]) {
  for (const [name, options] of Object.entries(variants)) await build(resolve("out", `${bundler}-${name}`), options);
}
