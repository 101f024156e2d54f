const SIZE_PX = 64;

/** Draws a mask `height` pixels tall, standing on the point `x`, `bottom`. */
export function drawMask(pen, mask, ink, { x, bottom, height }) {
  const greys = atob(mask.pixels);
  const image = new ImageData(SIZE_PX, SIZE_PX);
  for (let pixel = 0; pixel < greys.length; pixel++) {
    image.data[4 * pixel + 3] = greys.charCodeAt(pixel);
  }
  const stencil = new OffscreenCanvas(SIZE_PX, SIZE_PX).getContext("2d");
  stencil.putImageData(image, 0, 0);
  Object.assign(stencil, { globalCompositeOperation: "source-in", fillStyle: ink });
  stencil.fillRect(0, 0, SIZE_PX, SIZE_PX);
  Object.assign(pen, { globalAlpha: 0.9, imageSmoothingQuality: "high" });
  pen.drawImage(stencil.canvas, x - height / 2, bottom - height, height, height);
}

/** Left, top, width and height in the camera's picture. */
export const boxOf = (mask) => mask.box_px ?? [0, 0, SIZE_PX, SIZE_PX];

/** Beside a skeleton, its mask is small and in a corner; `place` counts from the right. */
export function drawMaskInset(pen, size, mask, ink, place = 0) {
  const height = size.height / 5;
  const x = size.width - height * (0.5 + 0.6 * place);
  drawMask(pen, mask, ink, { x, bottom: size.height - height / 5, height });
}
