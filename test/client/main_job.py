"""Does what main-job.js does, through the official Python SDK.

Usage: python main_job.py EASEL, or python main_job.py URL TOKEN
"""

import asyncio
import base64
import json
import sys
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp.types import ImageContent, TextContent


async def do_job(client: Client) -> None:
    async def call(tool: str, **args: object) -> dict[str, Any]:
        result = await client.call_tool(tool, args)
        first = result.content[0]
        assert isinstance(first, TextContent), f"{tool} must answer with text first"
        assert not result.is_error, f"{tool}: {first.text}"
        answer: dict[str, Any] = json.loads(first.text)
        return answer

    async def preview() -> bytes:
        picture = (await client.call_tool("preview", {})).content[-1]
        assert isinstance(picture, ImageContent), "preview must answer with an image"
        return base64.b64decode(picture.data)

    assert any(tool.name == "document_open" for tool in (await client.list_tools()).tools)

    await call("document_open", path="photo.jpg")
    await call("document_crop", aspect="16:9")
    await call("document_resize", width=2048)
    await call("adjust", kind="curves", points=[[0, 0], [128, 160], [255, 255]])
    layer = (await call("layer_duplicate", layer="Background"))["layer"]
    await call("adjust", kind="desaturate", layer=layer)
    await call("layer_update", layer=layer, opacity=40)
    await call("select", shape="ellipse", x=324, y=176, width=1400, height=800, feather=30)
    await call("mask", action="create", layer=layer)
    await call("select", shape="none")
    plain = await preview()
    caption = await call("text", text="Harbour lights", x=100, y=1000, size=96, color="#ffe080")

    captioned = await preview()
    assert captioned != plain, "the caption must show"
    await call("history", action="undo")
    assert await preview() == plain, "undo must take the caption away"
    await call("history", action="redo")
    assert await preview() == captioned, "redo must bring the caption back"

    Path("preview.jpg").write_bytes(captioned)
    exported = await call("document_export", path="result.png")
    json.dump({"caption": caption, "exported": exported}, sys.stdout)


async def main(server: str, token: str | None = None) -> None:
    if token is None:
        async with Client(StdioServerParameters(command=server, args=["serve"])) as client:
            await do_job(client)
        return
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=None, trust_env=False) as http,
        Client(streamable_http_client(server, http_client=http)) as client,
    ):
        await do_job(client)


asyncio.run(main(*sys.argv[1:]))
