# Playwright is kept out of .venv, in a plain folder. It drives the machine's own Chromium.
PLAYWRIGHT := $(CURDIR)/.tools/playwright

.PHONY: test-console lock-console

test-console: $(PLAYWRIGHT)/.ready ## Test the web console in headless Chromium
	MINDCAIRN_TEST_BROWSER=1 PYTHONPATH=$(PLAYWRIGHT) $(BIN)/pytest tests/console/browser $(ARGS)

$(PLAYWRIGHT)/.ready: requirements/console.txt | $(READY)
	rm -rf $(@D)
	$(BIN)/uv pip install --quiet --python $(BIN)/python --target $(@D) -r $<
	@touch $@

lock-console: setup ## Pin Playwright
	echo playwright | $(COMPILE) - -c requirements/dev.txt -o requirements/console.txt
