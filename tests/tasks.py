import asyncio
from contextlib import asynccontextmanager


@asynccontextmanager
async def in_own_task(manager):
    """An MCP session must close in the task that opened it, and pytest tears a fixture down in another."""
    opened, closing = asyncio.get_running_loop().create_future(), asyncio.Event()

    async def hold():
        async with manager as value:
            opened.set_result(value)
            await closing.wait()

    task = asyncio.create_task(hold())
    await asyncio.wait([opened, task], return_when=asyncio.FIRST_COMPLETED)
    try:
        yield opened.result() if opened.done() else task.result()
    finally:
        closing.set()
        await task
