/** A picture before and after, with a divider and a zoom. One element serves every frame of a webcam too. */

import { make } from "./dom.js";

/** About as many pixels as the card shows side by side, on a laptop. */
const CARD_WIDTH = 700;

const layers = make("div", { className: "layers" });
const viewport = make("div", { className: "viewport", tabIndex: 0, ariaLabel: "Scroll to move the picture" }, layers);
const divider = make("input", { type: "range", step: "any", ariaLabel: "Where before ends and after begins" });
const zoom = make("input", { type: "range", name: "zoom", min: 1, step: "any" });
const caption = make("figcaption");
const frame = make("div", { className: "frame" }, viewport, divider);
const comparison = make("figure", { className: "compare" }, frame, make("label", {}, "Zoom", zoom), caption);
let shownWidth = 0;

function placeDivider() {
  comparison.style.setProperty("--split", `${(divider.value / 100) * viewport.clientWidth}px`);
  comparison.style.setProperty("--scrolled", `${viewport.scrollLeft}px`);
}

/** The point in the middle stays there. */
function applyZoom(across = 0.5, down = 0.5) {
  layers.style.width = `${100 * zoom.value}%`;
  const { scrollWidth, scrollHeight, clientWidth, clientHeight } = viewport;
  viewport.scrollTo(across * scrollWidth - clientWidth / 2, down * scrollHeight - clientHeight / 2);
  placeDivider();
}

divider.oninput = viewport.onscroll = placeDivider;
zoom.oninput = () => {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = viewport;
  applyZoom((scrollLeft + clientWidth / 2) / scrollWidth, (scrollTop + clientHeight / 2) / scrollHeight);
};
new ResizeObserver(() => applyZoom()).observe(frame);

/** @type {(before: HTMLCanvasElement, after: HTMLCanvasElement) => HTMLElement} */
export function compared(before, after) {
  const { width, height } = after;
  layers.replaceChildren(before, after);
  caption.textContent = `Drag the line. Left: the input, stretched. Right: enlarged to ${width}×${height}.`;
  if (width !== shownWidth) {
    // Shrunk to fit the card, the two halves would look alike. So it opens with each new pixel in view.
    const pixelForPixel = Math.max(1, width / Math.min(CARD_WIDTH, innerWidth));
    Object.assign(zoom, { max: 6 * pixelForPixel, value: pixelForPixel });
    shownWidth = width;
    requestAnimationFrame(() => applyZoom());
  }
  return comparison;
}
