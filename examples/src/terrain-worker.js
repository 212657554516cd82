// A cone, roughened by ever finer waves. x and y run from -1 to 1.
function heightAt(x, y, seed) {
  let height = 0.85 - 0.85 * Math.hypot(x, y);
  for (const frequency of [3, 7, 13, 23]) {
    const phase = seed * frequency;
    height += (0.5 / frequency) * Math.sin(frequency * x + phase + y) * Math.cos(frequency * y - 2 * phase + x);
  }
  return Math.max(0, height);
}

self.addEventListener("message", ({ data: { seed, columns, rows } }) => {
  const heights = Float32Array.from({ length: columns * rows }, (_, cell) =>
    heightAt((2 * (cell % columns)) / columns - 1, (2 * Math.floor(cell / columns)) / rows - 1, seed),
  );
  self.postMessage(heights, [heights.buffer]);
});
