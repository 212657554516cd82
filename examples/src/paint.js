export function paint(canvas, heights, style) {
  const context = canvas.getContext("2d");
  heights.forEach((height, cell) => {
    context.fillStyle = style.layers.findLast((layer) => height >= layer.from).colour;
    context.fillRect(cell % canvas.width, Math.floor(cell / canvas.width), 1, 1);
  });
}
