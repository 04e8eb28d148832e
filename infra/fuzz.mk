FUZZ := .tools/fuzz

.PHONY: fuzz lock-fuzz

fuzz: $(FUZZ)/.ready ## Look for a 500 with Schemathesis, on a scratch local stack
	$(BIN)/python -m tests.reliability.fuzz $(FUZZ)/bin/schemathesis $(ARGS)

$(FUZZ)/.ready: requirements/fuzz.txt | $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(@D)/bin/python -r $<
	@touch $@

lock-fuzz: setup ## Pin Schemathesis
	echo schemathesis | $(COMPILE) - -o requirements/fuzz.txt
