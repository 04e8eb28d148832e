// Which part of the layout is in view. Zooming spreads entities out; it does not enlarge them.

const PADDING = { x: 56, y: 52 };
const LARGEST_FIT = 1.7;
const MOST_STRETCH = 1.6;
const SCALES = { least: 0.05, most: 6 };

export class Camera {
  width = 0;
  height = 0;
  #x = 0;
  #y = 0;
  #scale = 1;
  #stretch = { x: 1, y: 1 };

  project({ x, y }) {
    return {
      x: (x - this.#x) * this.#scale * this.#stretch.x + this.width / 2,
      y: (y - this.#y) * this.#scale * this.#stretch.y + this.height / 2,
    };
  }

  fit(nodes) {
    if (!nodes.length) return;
    const extent = (values) => [Math.min(...values), Math.max(...values)];
    const [left, right] = extent(nodes.map((node) => node.x));
    const [top, bottom] = extent(nodes.map((node) => node.y));
    const across = (this.width - 2 * PADDING.x) / (right - left || 1);
    const down = (this.height - 2 * PADDING.y) / (bottom - top || 1);
    this.#x = (left + right) / 2;
    this.#y = (top + bottom) / 2;
    this.#scale = Math.max(SCALES.least, Math.min(LARGEST_FIT, across, down));
    // The side with room to spare is stretched into it, which leaves more space for labels.
    const spare = (scale) =>
      Math.max(1, Math.min(MOST_STRETCH, Math.min(LARGEST_FIT, scale) / this.#scale));
    this.#stretch = { x: spare(across), y: spare(down) };
  }

  pan(dx, dy) {
    this.#x -= dx / (this.#scale * this.#stretch.x);
    this.#y -= dy / (this.#scale * this.#stretch.y);
  }

  /** What is at the point stays there. */
  zoom(factor, { x, y } = { x: this.width / 2, y: this.height / 2 }) {
    const [dx, dy] = [x - this.width / 2, y - this.height / 2];
    this.pan(-dx, -dy);
    this.#scale = Math.max(SCALES.least, Math.min(SCALES.most, this.#scale * factor));
    this.pan(dx, dy);
  }

  /** Pans just far enough to have it in view. */
  reveal(node) {
    const { x, y } = this.project(node);
    const inside = (value, size, padding) => Math.max(padding, Math.min(size - padding, value));
    this.pan(inside(x, this.width, PADDING.x) - x, inside(y, this.height, PADDING.y) - y);
  }
}
