import { h } from "../core/dom.js";

/** Cameras give 30 frames a second, and a wall of them should not draw faster. */
const FRAME_MS = 30;

export const COLOURS = { seen: "#5eead4", enrolled: "#fcc57a", floor: "#9db8d6" };

/**
 * Returns a canvas that calls `stateAt(nowS)` on each frame while it is on screen. When that value
 * or its size changes, it calls `paint(context, { width, height }, nowS)`.
 */
export function animatedCanvas(label, stateAt, paint) {
  let request;
  let lastFrameMs = 0;
  let shown;
  const oncontextrestored = () => (shown = null);
  const canvas = h("canvas", { role: "img", "aria-label": label, oncontextrestored });
  const context = canvas.getContext("2d");
  const draw = (nowMs) => {
    request = requestAnimationFrame(draw);
    if (nowMs - lastFrameMs < FRAME_MS) return;
    lastFrameMs = nowMs;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    const wanted = [width, height, stateAt(nowMs / 1000)].join();
    if (wanted === shown) return;
    shown = wanted;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    context.reset();
    context.lineCap = context.lineJoin = "round";
    paint(context, { width, height }, nowMs / 1000);
  };
  new IntersectionObserver((changes) => {
    cancelAnimationFrame(request);
    if (changes.at(-1).isIntersecting) request = requestAnimationFrame(draw);
  }).observe(canvas);
  return canvas;
}
