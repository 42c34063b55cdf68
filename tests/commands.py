"""The installed commands, as real processes."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.loopback import TEAM

BIN = Path(sys.executable).parent


class Commands:
    """Runs them in a folder of their own, with none of this machine's settings."""

    def __init__(self, folder, **environment):
        self.folder, self.started = folder, []
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TZ": "UTC"} | environment

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for process in self.started:
            if process.returncode is None:
                process.kill()
            await process.wait()

    async def start(self, command, *arguments, piped=False, **environment):
        with (self.folder / "log").open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                BIN / command,
                *arguments,
                cwd=self.folder,
                env=self.environment | environment,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE if piped else log,
                stderr=asyncio.subprocess.STDOUT,
                start_new_session=True,  # so that nothing can prompt on the real terminal
            )
        self.started.append(process)
        return process

    async def run(self, command, *arguments, typed="", **environment):
        """Its exit code and all that it printed."""
        process = await self.start(command, *arguments, piped=True, **environment)
        output, _ = await asyncio.wait_for(process.communicate(typed.encode()), 60)
        return process.returncode, output.decode()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @asynccontextmanager
    async def mcp(self, *arguments, user=None, **options):
        arguments = [*arguments, *(["--team", TEAM, "--user", user] if user else [])]
        server = StdioServerParameters(
            command=str(BIN / "todo-mcp"), args=arguments, env=self.environment, cwd=self.folder
        )
        async with Client(server, **options) as client:
            yield client
