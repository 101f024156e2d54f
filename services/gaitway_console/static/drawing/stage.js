import { h } from "../core/dom.js";

/** Cameras give 30 frames a second, and a wall of them should not draw faster. */
const FRAME_MS = 30;

export const INKS = { seen: "#5eead4", enrolled: "#fcc57a", floor: "#9db8d6" };

/**
 * A canvas that, while it is on screen, asks `momentAt(nowS)` what it should show. Whenever that
 * or its size changes, it calls `paint(pen, { width, height }, nowS)`.
 */
export function stage(label, momentAt, paint) {
  let request;
  let askedMs = 0;
  let shown;
  const oncontextrestored = () => (shown = null);
  const canvas = h("canvas", { role: "img", "aria-label": label, oncontextrestored });
  const pen = canvas.getContext("2d");
  const draw = (nowMs) => {
    request = requestAnimationFrame(draw);
    if (nowMs - askedMs < FRAME_MS) return;
    askedMs = nowMs;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
    const wanted = [width, height, momentAt(nowMs / 1000)].join();
    if (wanted === shown) return;
    shown = wanted;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    pen.reset();
    pen.lineCap = pen.lineJoin = "round";
    paint(pen, { width, height }, nowMs / 1000);
  };
  new IntersectionObserver((changes) => {
    cancelAnimationFrame(request);
    if (changes.at(-1).isIntersecting) request = requestAnimationFrame(draw);
  }).observe(canvas);
  return canvas;
}
