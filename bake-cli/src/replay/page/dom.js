// Makes elements. Names reach the page only through these calls, and so only as text.

/** @template {Element} T @param {string} id @param {new () => T} kind @returns {T} */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new Error(`the page has no ${id}`);
}

/** @param {string} tag @param {string} classes @param {...(Node | string)} children */
export function html(tag, classes, ...children) {
  const element = document.createElement(tag);
  element.className = classes;
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** Clears a canvas, and has it draw in CSS pixels at the screen's own density. @param {HTMLCanvasElement} canvas */
export function freshPen(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/** Calls `follow` for a press on `element`, and for each move until it ends. @param {HTMLElement} element @param {(event: PointerEvent) => void} follow */
export function onDrag(element, follow) {
  element.onpointerdown = (event) => {
    element.setPointerCapture(event.pointerId);
    follow(event);
  };
  element.onpointermove = (event) => element.hasPointerCapture(event.pointerId) && follow(event);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

export const INK = { bright: "#e8eaee", faint: "#9aa3b4", line: "#343a46", lit: "#4eaeff", good: "#68d474", pop: "#f45860", slide: "#ffc14d", refused: "#d78cff", wanted: "#f78ad2" };
