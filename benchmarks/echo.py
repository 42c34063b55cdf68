"""The yardstick: a Bolt app that says each message back."""

import asyncio
import os

from aiohttp import ClientSession
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.web.async_client import AsyncWebClient


async def serve():
    async with ClientSession() as http:
        web = AsyncWebClient(os.environ.pop("SLACK_BOT_TOKEN"), base_url=os.environ["SLACK_API_URL"], session=http)

        async def say_it_back(message):
            await web.chat_postMessage(channel=message["channel"], text=message["text"])

        app = AsyncApp(client=web)
        app.message()(say_it_back)
        await AsyncSocketModeHandler(app).start_async()


if __name__ == "__main__":
    asyncio.run(serve())
