onmessage = async ({ data }) => postMessage((await import("./tax.js")).withTax(data));
