"""Says why a database can't be used."""

# The driver gives a failure to connect no code, only words.
_STOPPED = ("Connection refused", "the database system is")
_CAUSES = {
    "Connection refused": "nothing is listening at its host and port: is Postgres running?",
    "the database system is": "Postgres is starting or stopping",
    "No such file or directory": "its socket or a file that it names is missing: is Postgres running?",
    "timeout expired": "it did not answer in time; to wait longer, add ?connect_timeout=10",
    "resolve host": "its host is unknown; an @ in a password must be written %40",
    "password": "the user or password was refused",
    "pg_hba.conf": "its pg_hba.conf does not admit this user from this machine",
    "FATAL:  role": "the user does not exist or may not log in",
    "FATAL:  database": "the server has no database of that name, or it is closed",
    "permission denied": "the user may not connect to it",
    "too many": "it has too many connections",
    "connection slots": "it has too many connections",
    "read-only": "it is read-only",
    "certificate": "its certificate was not accepted",
    "SSL": "TLS could not be agreed; check sslmode",
    "invalid": "an option in the URL is not valid",
    "closed the connection": "it closed the connection or stopped answering",
}


def is_read_only(error: Exception) -> bool:
    cause = getattr(error, "orig", error)
    sqlite_code = getattr(cause, "sqlite_errorname", "")
    return getattr(cause, "sqlstate", None) == "25006" or sqlite_code.startswith("SQLITE_READONLY")


def is_stopped(error: Exception) -> bool:
    return any(words in str(error) for words in _STOPPED)


def postgres_cause(error: Exception) -> str:
    """Never quotes the URL or the driver: one stray @ turns part of a password into the host, name or an option."""
    cause = getattr(error, "orig", error)
    if is_read_only(error):
        return "it is read-only, and its tables need to be made or upgraded"
    if getattr(cause, "sqlstate", None):  # the server's answer to one of our statements
        return first_line(error)
    return next((ours for words, ours in _CAUSES.items() if words in str(cause)), "the connection failed")


def first_line(error: Exception) -> str:
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]
