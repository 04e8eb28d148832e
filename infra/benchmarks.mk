RIVALS := .tools/rivals

.PHONY: rivals

rivals: $(RIVALS)/.ready ## Install what the benchmarks compare with, in an environment of its own

$(RIVALS)/.ready: requirements/rivals.txt | setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(RIVALS)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(RIVALS)/bin/python -r requirements/rivals.txt
	@touch $@
