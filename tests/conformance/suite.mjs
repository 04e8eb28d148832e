// Runs the official suite for one revision, and judges its results check by check.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { APPLICABLE, CHECKS_LEFT_OUT, SCENARIOS_LEFT_OUT } from "./scenarios.mjs";

const SUITE = join(import.meta.dirname, "node_modules", ".bin", "conformance");

export async function runSuite(url, version, folder) {
  const flags = ["--url", url, "--suite", "all", "--spec-version", version, "-o", folder];
  // Its exit code counts the scenarios that do not apply, so its files are read instead.
  await once(spawn(SUITE, ["server", ...flags], { stdio: "ignore" }), "exit");
  const results = new Map(readdirSync(folder).map((name) => readResult(folder, name)));
  const leftOut = new Map();
  const isLeftOut = (rules, name) => {
    const why = rules.find(([pattern]) => pattern.test(name))?.[1];
    if (why) leftOut.set(why, [...(leftOut.get(why) ?? []), name]);
    return Boolean(why);
  };

  for (const scenario of APPLICABLE[version]) {
    const checks = (results.get(scenario) ?? []).filter(
      ({ id, status }) => status !== "INFO" && !isLeftOut(CHECKS_LEFT_OUT, id),
    );
    const failed = checks.filter(({ status }) => status !== "SUCCESS");
    assert.ok(checks.length, `${scenario} checked nothing`);
    assert.deepEqual(failed, [], `${scenario} failed: ${JSON.stringify(failed, null, 2)}`);
    console.log(`  ok  ${scenario} (${checks.length} checks)`);
    results.delete(scenario);
  }
  for (const scenario of results.keys()) {
    assert.ok(isLeftOut(SCENARIOS_LEFT_OUT, scenario), `Does ${scenario} apply? See scenarios.mjs.`);
  }
  for (const [why, names] of leftOut) console.log(`  n/a (${why}): ${names.join(", ")}`);
}

function readResult(folder, name) {
  const [, scenario] = name.match(/^server-(.+)-\d{4}-\d\d-\d\dT/);
  return [scenario, JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8"))];
}
