OPENSEARCH_PORT ?= 9200

.PHONY: opensearch opensearch-stop

opensearch: ## Install OpenSearch and start it on 127.0.0.1; choose a port with OPENSEARCH_PORT=9201
	@infra/opensearch.sh start $(OPENSEARCH_PORT)

opensearch-stop: ## Stop the OpenSearch that `make opensearch` started
	@infra/opensearch.sh stop $(OPENSEARCH_PORT)
