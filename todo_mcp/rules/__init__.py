"""What a change entails. Nothing here does I/O."""

from typing import Any

Fields = dict[str, Any]  # of a todo, by name
