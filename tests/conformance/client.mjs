// The official TypeScript client calls the fact and note tools, sending the key itself.

import assert from "node:assert/strict";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const NEGOTIATION = { "2025-11-25": "legacy", "2026-07-28": { pin: "2026-07-28" } };

export async function callTools({ url, key }, version) {
  const options = { versionNegotiation: { mode: NEGOTIATION[version] } };
  const client = new Client({ name: "conformance", version: "1" }, options);
  const requestInit = { headers: { Authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  assert.equal(client.getNegotiatedProtocolVersion(), version);

  const listed = (await client.listTools()).tools.map(({ name }) => name);
  const called = new Set();
  const call = async (name, sent) => {
    assert.ok(listed.includes(name), `${name} is not listed`);
    const result = await client.callTool({ name, arguments: { space: version, ...sent } });
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    assert.ok(!result.isError, result.content[0].text);
    called.add(name);
    return result.structuredContent;
  };
  const objects = ({ facts }) => facts.map(({ o }) => o.name);
  const about = async (name) => (await call("recall", { iris: [name] })).lookups[0];

  const facts = [
    { s: "Orion", p: "uses", o: "Redis" },
    { s: "Project Orion", p: "runs on", o: "Lambda" },
  ];
  const scope = ["project:orion"];
  const [redis, lambda] = (await call("write", { facts, scope })).facts.map(({ target }) => target);
  assert.deepEqual(objects(await call("recall", { text: "redis" })), ["Redis"]);
  assert.ok(objects(await call("recall_semantic", { text: "Redis cache" })).includes("Redis"));
  const judged = await call("judge", { ratings: [{ target: redis, mode: "strengthen" }] });
  assert.equal(judged.summary.changed, 1);
  const placed = await call("place", { edits: [{ target: "Redis", add: ["team:ops"] }] });
  assert.equal(placed.summary.changed, 1);
  await call("revise", { target: redis, replacement: "Valkey" });
  assert.deepEqual(objects(await about("Orion")), ["Valkey"]);
  await call("unify", { source: "Project Orion", target: "Orion" });
  assert.deepEqual(objects(await about("Orion")).sort(), ["Lambda", "Valkey"]);
  await call("withdraw", { target: lambda });
  assert.deepEqual(objects(await about("Orion")), ["Valkey"]);

  const [{ id }] = (await call("remember", { content: "Vega depends on Kafka." })).notes;
  assert.equal((await call("get", { id })).id, id);
  const finds = async () => (await call("search", { text: "Kafka" })).results.map((hit) => hit.id);
  assert.ok((await finds()).includes(id));
  await call("forget", { id });
  assert.ok(!(await finds()).includes(id));

  const refused = await client.callTool({ name: "write", arguments: { facts: [] } });
  assert.deepEqual([refused.isError, refused.structuredContent.reason], [true, "invalid_input"]);
  await assert.rejects(client.callTool({ name: "nothing", arguments: {} }), { code: -32602 });
  await client.close();
  console.log(`  ok  the TypeScript client called ${[...called].join(", ")}`);
}
