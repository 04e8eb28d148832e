"""Serves remote MCP."""

from mindcairn import wiring
from mindcairn.api.gate import Gate
from mindcairn.api.mcp import mcp_app
from mindcairn.api.web import lambda_handler

handle = lambda_handler(lambda: mcp_app(Gate(wiring.app())))
