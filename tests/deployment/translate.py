"""Prints what the SAM transform makes of template.yaml. It runs in SAM CLI's environment.

python translate.py [PARAMETER=VALUE ...]
"""

import json
import sys
from pathlib import Path

from samtranslator.parser.parser import Parser
from samtranslator.translator.translator import Translator
from samtranslator.yaml_helper import yaml_parse

UPLOADED = {
    "CodeUri": "s3://bucket/code",
    "ContentUri": "s3://bucket/layer",
    "Location": "https://example.com/template.yaml",
}

template = yaml_parse(Path("template.yaml").read_text())
for resource in template["Resources"].values():
    properties = resource.get("Properties", {})
    properties.update({name: uri for name, uri in UPLOADED.items() if name in properties})
parameters = dict(argument.split("=") for argument in sys.argv[1:])
print(json.dumps(Translator({}, Parser()).translate(template, parameters), indent=1))
