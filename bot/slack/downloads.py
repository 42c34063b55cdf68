"""Files that people send. Fetching one takes the bot token, which must reach nobody but Slack."""

from dataclasses import dataclass

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient
from yarl import URL

from bot.files.items import Unreadable, check_size
from bot.slack.workspace import Json

_SLACKS_DOMAINS = (".slack.com", ".slack-gov.com")
_MOST_REQUESTS = 4  # for one file, with its redirects
_MEDIA = {"image": "an image", "video": "a video", "audio": "a recording"}
_SCOPE_CURE = "Whoever runs me can paste manifest.yml under the app's App Manifest, and reinstall."
_ELSEWHERE = "Slack doesn't hold that file itself. Download it, and send me the copy."
_FAILED = "Slack didn't give me the file. Please send it again."


def is_slacks(url: URL, api: URL) -> bool:
    if url.user is not None or url.password is not None:
        return False
    place = url.scheme, url.host, url.port
    is_known = (url.scheme, url.port) == ("https", 443) and f".{url.host}".endswith(_SLACKS_DOMAINS)
    return is_known or place == (api.scheme, api.host, api.port)


@dataclass(frozen=True)
class SlackFile:
    web: AsyncWebClient
    file: Json
    may_read: bool

    @property
    def name(self) -> str:
        return str(self.file.get("name") or self.file.get("title") or "file")

    @property
    def size(self) -> int:
        return int(self.file.get("size") or 0)

    @property
    def refusal(self) -> str | None:
        if medium := _MEDIA.get((self.file.get("mimetype") or "").partition("/")[0]):
            return f'It is {medium}, and I only read lists. Say "import" to see which.'
        if not self.may_read:
            return f"Imports of files are off, as I lack the files:read scope. {_SCOPE_CURE}"
        return _ELSEWHERE if self.file.get("is_external") or not self.file.get("url_private") else None

    async def fetch(self) -> bytes:
        try:
            return await self._follow(URL(self.file["url_private"]))
        except aiohttp.ClientError, TimeoutError, ValueError:
            raise Unreadable(_FAILED) from None

    async def _follow(self, url: URL) -> bytes:
        """Redirects are followed here, so that each address is checked before it is asked."""
        web, headers = self.web, {"Authorization": f"Bearer {self.web.token}"}
        assert web.session
        for _ in range(_MOST_REQUESTS):
            if not is_slacks(url, URL(web.base_url)):
                raise Unreadable(_ELSEWHERE)
            async with web.session.get(url, headers=headers, proxy=web.proxy, allow_redirects=False) as response:
                if response.status // 100 != 3:
                    return await self._body(response)
                url = url.join(URL(response.headers.get("Location", "")))
        raise Unreadable(_FAILED)

    async def _body(self, response: aiohttp.ClientResponse) -> bytes:
        response.raise_for_status()
        if response.content_type == "text/html" and self.file.get("mimetype") != "text/html":
            raise Unreadable(f"Slack gave me its sign-in page instead, so I may lack files:read. {_SCOPE_CURE}")
        check_size(response.content_length or 0)
        data = bytearray()
        async for chunk in response.content.iter_any():
            data += chunk
            check_size(len(data))
        return bytes(data)
