// Places labels so that none covers another, or an entity. One that has no room is left out.

const HEIGHT = 15;
const GAP = 3;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `500 12px ${getComputedStyle(document.body).fontFamily}`;

export const widthOf = (text) => ruler.measureText(text).width;

export class LabelSpace {
  #taken;

  /** `discs` are `{ x, y, radius }`, in pixels. */
  constructor(discs, { width, height }) {
    this.#taken = discs.map(({ x, y, radius }) => ({
      x,
      y,
      width: 2 * radius,
      height: 2 * radius,
    }));
    this.width = width;
    this.height = height;
  }

  /** The offset of a label's middle from its disc's: below, above, right or left. */
  beside({ x, y, radius }, width) {
    const down = radius + GAP + 2 + HEIGHT / 2;
    const across = radius + GAP + 2 + width / 2;
    const offsets = [
      [0, down],
      [0, -down],
      [across, 0],
      [-across, 0],
    ];
    return offsets.find(([dx, dy]) => this.claim(x + dx, y + dy, width));
  }

  claim(x, y, width) {
    const overlaps = (box) =>
      2 * Math.abs(box.x - x) < box.width + width + GAP &&
      2 * Math.abs(box.y - y) < box.height + HEIGHT;
    const isInView = x > width / 2 && x < this.width - width / 2 && y > 0 && y < this.height;
    if (!isInView || this.#taken.some(overlaps)) return false;
    this.#taken.push({ x, y, width, height: HEIGHT });
    return true;
  }
}
