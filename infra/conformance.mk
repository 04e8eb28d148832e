CONFORMANCE := .tools/conformance

.PHONY: conformance

conformance: setup ## Check the MCP endpoint with the official conformance suite and TypeScript client
	@tests/conformance/run.sh $(CONFORMANCE) $(BIN)/mindcairn
