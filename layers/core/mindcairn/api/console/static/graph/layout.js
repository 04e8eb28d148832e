// A force layout: links pull, entities push apart, and the middle draws everything in.
// It has no randomness, so the same graph always takes the same shape.

const LINK = 70;
const ROOM_PER_LINK = 6;
const REPULSION = 5200;
const PULL = 0.12;
// Names are wider than they are tall, so the graph is let spread further across than down.
const GRAVITY = { x: 0.022, y: 0.034 };
// With no link to hold it, an entity would drift far out, and the view shrink to take it in.
const LONER_WEIGHT = 2;
const STEPS = 300;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/** Gives each node an `x` and a `y`. Those that have a place already move only a little. */
export function layOut(nodes, edges) {
  const fresh = new Set(nodes.filter((node) => node.x === undefined));
  if (!fresh.size) return;
  seed(fresh, edges);
  for (let step = 0; step < STEPS; step++) {
    const heat = LINK * (1 - step / STEPS) ** 2;
    const forces = forcesOn(nodes, edges);
    nodes.forEach((node, index) => {
      const { x, y } = forces[index];
      const reach = fresh.has(node) ? heat : heat / 25;
      const share = Math.min(1, reach / (Math.hypot(x, y) || 1));
      node.x += x * share;
      node.y += y * share;
    });
  }
}

/** On a spiral, round a neighbour that has a place if there is one. */
function seed(fresh, edges) {
  [...fresh].forEach((node, index) => {
    const neighbours = edges.flatMap(({ from, to }) =>
      from === node ? to : to === node ? from : [],
    );
    const anchor = neighbours.find((other) => other.x !== undefined);
    const radius = anchor ? LINK / 2 : LINK * Math.sqrt(index + 1);
    node.x = (anchor?.x ?? 0) + radius * Math.cos(index * GOLDEN_ANGLE);
    node.y = (anchor?.y ?? 0) + radius * Math.sin(index * GOLDEN_ANGLE);
  });
}

function forcesOn(nodes, edges) {
  const forces = nodes.map(({ x, y, degree }) => {
    const weight = degree ? 1 : LONER_WEIGHT;
    return { x: -x * GRAVITY.x * weight, y: -y * GRAVITY.y * weight };
  });
  const push = (i, j, strengthAt) => {
    const dx = nodes[i].x - nodes[j].x;
    const dy = nodes[i].y - nodes[j].y;
    const distance = Math.sqrt(dx * dx + dy * dy) || 1;
    const strength = strengthAt(distance) / distance;
    forces[i].x += dx * strength;
    forces[i].y += dy * strength;
    forces[j].x -= dx * strength;
    forces[j].y -= dy * strength;
  };
  for (let i = 0; i < nodes.length; i++) {
    for (let j = 0; j < i; j++) push(i, j, repulsion);
  }
  const indexOf = new Map(nodes.map((node, index) => [node, index]));
  for (const { from, to } of edges) {
    const length = LINK + ROOM_PER_LINK * Math.min(40, Math.max(from.degree, to.degree));
    push(indexOf.get(from), indexOf.get(to), (distance) => PULL * (length - distance));
  }
  return forces;
}

const repulsion = (distance) => REPULSION / (distance * Math.sqrt(distance));
