"""The bot's settings, from the environment or `.env`."""

from pydantic import Field, SecretStr

from todo_mcp.settings import NOT_OURS, CannotStart, DatabaseSettings


class Settings(DatabaseSettings):
    slack_bot_token: SecretStr = SecretStr("")
    slack_app_token: SecretStr = SecretStr("")
    slack_api_url: str = "https://slack.com/api/"
    monitor_port: int | None = Field(None, ge=1, le=65535)
    monitor_host: str = "127.0.0.1"

    @classmethod
    def _pass_over_env_file(cls) -> None:
        # The file's tokens may be another Slack app's too, and a team must not be served from the wrong database.
        raise CannotStart(NOT_OURS)

    @property
    def has_tokens(self) -> bool:
        return bool(self.slack_bot_token.get_secret_value() and self.slack_app_token.get_secret_value())
