// `make conformance`: both MCP revisions, against a `mindcairn dev` of its own.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { callTools } from "./client.mjs";
import { APPLICABLE } from "./scenarios.mjs";
import { startProxy, startService } from "./service.mjs";
import { runSuite } from "./suite.mjs";

const scratch = mkdtempSync(join(tmpdir(), "mindcairn-conformance-"));
const service = await startService(process.argv[2], join(scratch, "data"));
try {
  const proxy = await startProxy(service);
  for (const version of Object.keys(APPLICABLE)) {
    console.log(`MCP ${version}`);
    await runSuite(`${proxy}/mcp`, version, join(scratch, version));
    await callTools(service, version);
  }
} finally {
  await service.stop();
  rmSync(scratch, { recursive: true });
}
