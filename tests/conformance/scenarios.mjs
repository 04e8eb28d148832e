// Which of the suite's scenarios apply to Mindcairn. Each must be named here, one way or the other.

export const APPLICABLE = {
  "2025-11-25": ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
  "2026-07-28": [
    "server-stateless",
    "tools-list",
    "caching",
    "http-header-validation",
    "dns-rebinding-protection",
    "server-sse-multiple-streams",
  ],
};

// Some of these pass on any server that answers an unknown tool with an error, which proves
// nothing: so none of them is counted, whatever its result. client.mjs calls the real tools.
export const SCENARIOS_LEFT_OUT = [
  [/^(tools-call-|json-schema-2020-12$)/, "they call the suite's own test tools"],
  [/^(elicitation-|input-required-result-)/, "no tool asks the client for input"],
  [/^(prompts-|resources-|sep-2164-|completion-|logging-)/, "they need the suite's own test resources, or what is not offered"],
  [/^(server-session-lifecycle$|server-sse-)/, "there are no sessions and no streams"],
  [/^http-custom-header-/, "no tool mirrors an argument in a header"],
];

// Single checks inside applicable scenarios.
export const CHECKS_LEFT_OUT = [
  [/^sep-2549-(prompts|resources)-/, "they need the suite's own test resources, or prompts"],
  [/^sep-2575-server-(sends-|tags-subscription|honors-notification)/, "nothing is subscribed to"],
  [/^sep-2575-(server-rejects-undeclared|missing)-capability/, "they call a test tool"],
  [/^sep-2575-(http-server-no-independent-requests|server-no-log-without)/, "they call a test tool"],
];
