import { h } from "../core/dom.js";

/** Cameras give 30 frames a second, and a wall of them should not draw faster. */
const FRAME_MS = 30;

export const INKS = { seen: "#5eead4", enrolled: "#fcc57a", floor: "#9db8d6" };

/** A canvas on which `paint(pen, { width, height }, nowS)` is called while it is on screen. */
export function stage(label, paint) {
  const canvas = h("canvas", { role: "img", "aria-label": label });
  const pen = canvas.getContext("2d");
  let request;
  let paintedMs = 0;
  const draw = (nowMs) => {
    request = requestAnimationFrame(draw);
    if (nowMs - paintedMs < FRAME_MS) return;
    paintedMs = nowMs;
    const width = Math.round(canvas.clientWidth * devicePixelRatio);
    const height = Math.round(canvas.clientHeight * devicePixelRatio);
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
