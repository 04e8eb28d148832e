# `sam build` runs this to make the Lambda layer. It needs no Docker and no compiler: every
# dependency is a wheel, fetched for the runtime and architecture that template.yaml names.

# SAM runs this file where it is, but from a copy of its folder.
ROOT := $(shell dirname "$(strip $(MAKEFILE_LIST))")/../..
TEMPLATE := "$(ROOT)/template.yaml"
RUNTIME := $(shell sed -n 's/^ *Runtime: \(python[0-9.]*\).*/\1/p' $(TEMPLATE))
ARCHITECTURE := $(shell sed -n 's/^ *Architectures: \[\([a-z0-9_]*\)\].*/\1/p' $(TEMPLATE))
$(if $(and $(RUNTIME),$(ARCHITECTURE)),,$(error $(TEMPLATE) must keep its lines `Runtime: python3.x` and `Architectures: [x]`))
MACHINE := $(subst arm64,aarch64,$(ARCHITECTURE))
# Lambda has glibc 2.34, and pip must be told of every older one too.
PLATFORMS := manylinux2014 $(addprefix manylinux_2_,$(shell seq 17 34))

SITE := $(ARTIFACTS_DIR)/python
LEFT_OUT := bin $(addprefix mindcairn/,cli client local adapters/embedded_index)

.PHONY: build-CoreLayer

build-CoreLayer:
	@$(RUNTIME) -m pip --version >/dev/null 2>&1 || { \
	  echo "Building the layer needs $(RUNTIME), with pip, on the PATH. See docs/deploying.md." >&2; \
	  exit 1; }
	$(RUNTIME) -m pip install --quiet --root-user-action ignore --no-compile --no-deps \
	  --only-binary :all: $(PLATFORMS:%=--platform %_$(MACHINE)) \
	  --target "$(SITE)" --requirement "$(ROOT)/requirements/layer.txt"
	cp -R mindcairn "$(SITE)/"
	cd "$(SITE)" && rm -rf $(LEFT_OUT)
	find "$(SITE)" -name __pycache__ -prune -exec rm -rf {} +
# Lambda cannot write .pyc files, and zipping changes the times that they are usually checked by.
	$(RUNTIME) -m compileall -q -j 0 --invalidation-mode unchecked-hash \
	  -s "$(ARTIFACTS_DIR)" -p /opt "$(SITE)"
