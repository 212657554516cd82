import { price } from "../price.js";

export function show() {
  const worker = new Worker(new URL("../worker.js", import.meta.url), { type: "module" });
  worker.onmessage = ({ data }) => document.body.append(price(data));
  worker.postMessage(100);
}
