// Starts `mindcairn dev` on a free port, with data that is thrown away.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export async function startService(command, data) {
  const child = spawn(command, ["dev", "--port", "0", "--data", data], {
    stdio: ["ignore", "ignore", "inherit"],
  });
  const exited = once(child, "exit");
  process.on("exit", () => child.kill());
  const connection = join(data, "connection.json");
  while (!existsSync(connection)) {
    if (child.exitCode !== null || child.signalCode) throw new Error("`mindcairn dev` stopped.");
    await sleep(100);
  }
  const stop = () => (child.kill(), exited);
  return { ...JSON.parse(readFileSync(connection, "utf8")), stop };
}

// The suite cannot send a key, so it talks to this, which adds one and changes nothing else.
export async function startProxy({ url, key }) {
  const { hostname, port } = new URL(url);
  const server = createServer((asked, answer) => {
    const headers = { ...asked.headers, authorization: `Bearer ${key}` };
    const onward = request({ hostname, port, path: asked.url, method: asked.method, headers });
    onward.on("response", (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers)));
    onward.on("error", () => answer.destroy());
    asked.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
