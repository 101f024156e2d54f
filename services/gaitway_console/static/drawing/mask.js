const SIZE_PX = 64;

/** Draws a mask `height` pixels tall, standing on the point `x`, `bottom`. */
export function drawMask(context, mask, colour, { x, bottom, height, opacity = 0.9 }) {
  const greys = atob(mask.pixels);
  const image = new ImageData(SIZE_PX, SIZE_PX);
  for (let pixel = 0; pixel < greys.length; pixel++) {
    image.data[4 * pixel + 3] = greys.charCodeAt(pixel);
  }
  const stencil = new OffscreenCanvas(SIZE_PX, SIZE_PX).getContext("2d");
  stencil.putImageData(image, 0, 0);
  Object.assign(stencil, { globalCompositeOperation: "source-in", fillStyle: colour });
  stencil.fillRect(0, 0, SIZE_PX, SIZE_PX);
  Object.assign(context, { globalAlpha: opacity, imageSmoothingQuality: "high" });
  context.drawImage(stencil.canvas, x - height / 2, bottom - height, height, height);
}

/** Returns the mask's left, top, width and height in the camera's picture. */
export const boxOf = (mask) => mask.box_px ?? [0, 0, SIZE_PX, SIZE_PX];

/** Draws a small mask in the corner, beside a skeleton. `place` counts from the right. */
export function drawMaskInset(context, size, mask, colour, place = 0) {
  const height = size.height / 5;
  const x = size.width - height * (0.5 + 0.6 * place);
  drawMask(context, mask, colour, { x, bottom: size.height - height / 5, height });
}
