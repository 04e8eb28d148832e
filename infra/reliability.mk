FUZZ := .tools/fuzz
SHARE ?= 0.02

.PHONY: fuzz lock-fuzz test-faults

test-faults: setup ## Inject each fault at a seeded share of all outside calls; SHARE=1 is every one
	MINDCAIRN_TEST_FAULTS=$(SHARE) $(BIN)/pytest tests/reliability/test_faults.py -k in_turn $(ARGS)

fuzz: $(FUZZ)/.ready ## Look for a 500 with Schemathesis, on a scratch local stack
	$(BIN)/python -m tests.reliability.fuzz $(FUZZ)/bin/schemathesis $(ARGS)

$(FUZZ)/.ready: requirements/fuzz.txt | $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(@D)/bin/python -r $<
	@touch $@

lock-fuzz: setup ## Pin Schemathesis
	echo schemathesis | $(COMPILE) - -o requirements/fuzz.txt
