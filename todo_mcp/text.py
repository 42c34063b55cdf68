"""One spelling for comparing text, so that SQLite, Postgres and the bot agree."""

import unicodedata


def fold(text: str) -> str:
    """Without case, accents or curly apostrophes."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("’", "'")).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
