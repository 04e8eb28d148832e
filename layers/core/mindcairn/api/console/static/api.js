// The HTTP API, and the key that it is called with. The key lasts as long as the tab.

const KEY = "mindcairn.key";
const ROLES = ["reader", "proposer", "writer", "reviewer", "admin"];

/** A request that failed, with a message for the person who made it. */
export class Failure extends Error {
  constructor({ reason, message }) {
    super(message);
    this.reason = reason;
  }
}

export const isSignedIn = () => sessionStorage.getItem(KEY) !== null;

export async function signIn(key) {
  if (!/^[!-~]+$/.test(key)) {
    throw new Failure({ message: "That is not a key: a key is ASCII, with no spaces." });
  }
  await send(key, "GET", "v1/spaces?limit=1");
  sessionStorage.setItem(KEY, key);
}

export function signOut(why) {
  sessionStorage.removeItem(KEY);
  dispatchEvent(new CustomEvent("signedout", { detail: why }));
}

export async function request(method, path, body) {
  try {
    return await send(sessionStorage.getItem(KEY), method, path, body);
  } catch (error) {
    if (error.reason === "unauthenticated" && isSignedIn()) signOut(error.message);
    throw error;
  }
}

export async function openSpace(id) {
  const path = `v1/spaces/${encodeURIComponent(id)}`;
  const status = () => request("GET", path);
  const { role } = await status();
  return {
    id,
    role,
    status,
    may: (needed) => ROLES.indexOf(role) >= ROLES.indexOf(needed),
    call: (tool, args = {}) => request("POST", `${path}/${tool}`, args),
  };
}

async function send(key, method, path, body) {
  const response = await fetch(path, {
    method,
    headers: { Authorization: `Bearer ${key}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Failure({ message: "The service could not be reached. Check your connection." });
  });
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  throw new Failure({ message: `The service answered with status ${response.status}.`, ...reply });
}
