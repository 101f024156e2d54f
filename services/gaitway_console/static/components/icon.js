const SVG = "http://www.w3.org/2000/svg";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** The paths are strokes on a grid of 20 by 20. */
const PATHS = {
  add: "M10 4v12M4 10h12",
  alert: "M10 3 2.5 16.5h15zM10 8.5v3.3M10 14.2v.1",
  back: "M12 4.5 6.5 10l5.5 5.5",
  bell: "M3.5 14.5c1.3-1.3 1.7-3 1.7-6.5a4.8 4.8 0 0 1 9.6 0c0 3.5.4 5.2 1.7 6.5zM8.3 17.2h3.4",
  camera: "M2.5 5.5h10.5v9H2.5zM13 9l4.5-2.5v7L13 11",
  check: "m4 10.5 4 4 8-9",
  close: "m5 5 10 10M15 5 5 15",
  copy: "M7.5 7.5h9v9h-9zM4.5 12.5h-1v-9h9v1",
  download: "M10 3v9.5M6 9l4 4 4-4M3.5 16.5h13",
  edit: "m3.5 16.5.8-3.6 9.4-9.4 2.8 2.8-9.4 9.4zM11.7 5.5l2.8 2.8",
  erase: "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5 5.8 17h8.4L15 5.5",
  file: "M4.5 2.5h7l4 4v11h-11zM11.5 2.5v4h4M7.5 11h5M7.5 14h3",
  info: `${ring(10, 10, 7.5)}M10 9.5v4M10 6.6v.1`,
  key: `${ring(6.5, 13.5, 3.5)}M9 11l7.5-7.5M14 6l2.5 2.5`,
  leave: "M8 3.5H3.5v13H8M8 10h9M13.5 6.5 17 10l-3.5 3.5",
  list: "M7.5 5H17M7.5 10H17M7.5 15H17M3.3 5h.4M3.3 10h.4M3.3 15h.4",
  merge: "M4.5 17c0-5 5.5-4 5.5-9 0 5 5.5 4 5.5 9M10 8V3M7 6l3-3 3 3",
  next: "m8 4.5 5.5 5.5L8 15.5",
  pause: "M7 4.5v11M13 4.5v11",
  people: `${ring(7.5, 6.5, 3)}M2 17a5.5 5 0 0 1 11 0
    M13 3.8a3 3 0 0 1 0 5.4M15.2 12.6A5 5 0 0 1 18 17`,
  person: `${ring(10, 6.5, 3.2)}M4 17a6 5 0 0 1 12 0`,
  place: `${ring(10, 8, 2)}M10 17.8C6.5 14.3 4.3 11.2 4.3 8a5.7 5.7 0 0 1 11.4 0c0 3.2-2.2 6.3-5.7 9.8z`,
  play: "M6 4v12l10-6z",
  refresh: "M16.3 11.5a6.5 6.5 0 1 1-1.2-5.5L16.5 8M16.5 3.5V8H12",
  route: `${ring(4.5, 15.5, 2)}${ring(15.5, 4.5, 2)}M6.5 15.5H13a2.75 2.75 0 0 0 0-5.5H7a2.75 2.75 0 0 1 0-5.5h6.5`,
  search: `${ring(9, 9, 5.5)}M13 13l4 4`,
  settings: `M3 6h2.5M10 6h7M3 14h7M14.5 14H17${ring(7.7, 6, 2.2)}${ring(12.3, 14, 2.2)}`,
  theme: `${ring(10, 10, 7)}M10 3v14M11.4 3.5v13M12.8 4v12M14.2 5v10M15.6 6.5v7`,
  upload: "M10 13V3.5M6 7l4-4 4 4M3.5 16.5h13",
  walk: `${ring(11.3, 3.3, 1.3)}M10.6 7l-.9 4.8 3 2.5.8 3.5M9.7 11.8 8.5 15l-3 2.6
    M5.8 10.6 7.2 8l3.4-1 1.9 2.5 2.5.8`,
  wall: "M3 7.5V3h4.5M12.5 3H17v4.5M17 12.5V17h-4.5M7.5 17H3v-4.5",
};

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  svg.classList.add("icon");
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
