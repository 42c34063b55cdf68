"""One JSON object a line on standard error, with no tokens and none of people's text."""

import logging
import re
import traceback

import orjson

_OURS = ("bot", "todo_mcp")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        event = str(record.msg)
        if not record.name.startswith(_OURS):
            # Libraries quote payloads and URLs after their opening words.
            event = re.split(r"[:({\['\"%\n]", event, maxsplit=1)[0].strip()
        line = {"time": round(record.created, 3), "level": record.levelname.lower(), "source": record.name}
        line |= {"event": event, **getattr(record, "fields", {})}
        if record.exc_info and record.exc_info[0]:
            # An exception's message may quote its input, so only its type and place are kept.
            frames = traceback.extract_tb(record.exc_info[2])
            line |= {"error": record.exc_info[0].__name__, "at": [f"{f.filename}:{f.lineno}" for f in frames]}
        return orjson.dumps(line).decode()


def start_logging(level: int = logging.INFO) -> None:
    logging._srcfile = None  # the documented way to skip finding the caller, which no line shows
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for name in _OURS:
        logging.getLogger(name).setLevel(level)
