"""Serves the HTTP API."""

from mindcairn import wiring
from mindcairn.api.gate import Gate
from mindcairn.api.http import http_app
from mindcairn.api.web import lambda_handler

handle = lambda_handler(lambda: http_app(Gate(wiring.app())))
