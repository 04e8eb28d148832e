"""The api function's frameworks and nothing of ours: a call to the table, and one to the index."""

import json
from typing import Any

import boto3
from aws_lambda_powertools import Logger, Metrics
from mangum import Mangum
from opensearchpy import OpenSearch
from pydantic import BaseModel
from pydantic_settings import BaseSettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route


class Settings(BaseSettings, env_prefix="MINDCAIRN_"):
    table: str = ""
    search_url: str = ""
    embedding_url: str = ""
    embedding_key: str = ""


class Arguments(BaseModel):
    facts: list[dict[str, str]]


settings, logger, metrics = Settings(), Logger(), Metrics(namespace="Bare")


def use_storage() -> dict[str, Any]:
    key = {"pk": {"S": "bare"}, "sk": {"S": "-"}}
    boto3.client("dynamodb").get_item(TableName=settings.table, Key=key)
    logger.info("finished")
    return {"ok": OpenSearch(settings.search_url).ping()}


async def write(request: Request) -> JSONResponse:
    Arguments.model_validate(json.loads(await request.body()))
    return JSONResponse(use_storage())


app = Starlette(routes=[Route("/v1/spaces/{space}/write", write, methods=["POST"])])
handle = Mangum(app, lifespan="off")
