"""Tags that are written among a title's words."""

import re


def title_and_tags(text: str, tag: re.Pattern[str]) -> tuple[str, list[str]]:
    """Tags at either end leave the title. One in the middle is part of its sense, and stays as well."""
    words = text.split()
    matches = [tag.fullmatch(word) for word in words]
    plain = [at for at, match in enumerate(matches) if not match]
    title = words[plain[0] : plain[-1] + 1] if plain else words
    return " ".join(title), [match[1] for match in matches if match]
