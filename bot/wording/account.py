"""A person's own settings and data: the digest, time away, exports and tokens."""

from datetime import date, datetime, time

from bot.conversation.replies import AwaySet, DigestSet, Exported, TokensShown
from bot.wording import dates
from bot.wording.message import Line, Message, count
from todo_mcp.models import Person


def digest_set(outcome: DigestSet, now: datetime) -> Message:
    person = outcome.person
    if outcome.channel:
        return _channels_digest(person)
    if not person.digest_on:
        return [Line('Your digest is off. Say "digest on" to get it again.')]
    return [Line(f"Your digest comes {_schedule(person)}, when something is due or overdue.")]


def _channels_digest(channel: Person) -> Message:
    if not channel.digest_on:
        return [Line('This channel\'s digest is off. Say "digest on" in the channel to start it.')]
    when = f"{_schedule(channel)} ({channel.timezone.replace('_', ' ')} time)"
    return [
        Line(f"This channel's digest comes {when}, when something is due or overdue."),
        Line('Everyone in the channel sees it. For your own, say "my digest at 9".', "aside"),
    ]


def _schedule(person: Person) -> str:
    return f"{'on weekdays' if person.digest_days == 'weekdays' else 'every day'} at {dates.clock(person.digest_time)}"


def away_set(outcome: AwaySet, now: datetime) -> Message:
    since, until = outcome.person.away_since, outcome.person.away_until
    if not since or (until and until <= now):
        return [Line("Welcome back. Your reminders and digest are on.")]
    stop = "now" if since <= now else turning_point(since, now)
    back = outcome.person.back_at()
    start = turning_point(back, now) if back else 'when you say "I\'m back"'
    return [
        Line(f"Your reminders and digest stop {stop}, and start again {start}."),
        Line(
            "One message will then cover what fell due. Anyone who asks something of you is told you're away.", "aside"
        ),
    ]


def turning_point(at: date, now: datetime) -> str:
    """When an absence starts or ends. Midnight is just its day."""
    if isinstance(at, datetime) and (local := at.astimezone(now.tzinfo)).time() == time.min:
        at = local.date()
    return dates.moment(at, now, in_full=True)


def exported(outcome: Exported, now: datetime) -> Message:
    return [Line(f"Exporting {count(len(outcome.todos))} as {outcome.format.upper()}.")]


def tokens_shown(outcome: TokensShown, now: datetime) -> Message:
    tokens = outcome.tokens
    if tokens and tokens[0].secret:
        return [
            Line(f"Here is token {tokens[0].id}. It lets an MCP client manage your todos, and I show it only once:"),
            Line(tokens[0].secret, "code"),
            Line(f'"tokens" lists yours, and "revoke token {tokens[0].id}" ends this one.', "aside"),
        ]
    revoked = f"Revoked {count(outcome.revoked, 'token')}. " if outcome.revoked else ""
    revoked = "There was no such token to revoke. " if outcome.revoked == 0 else revoked
    headline = f"You have {count(len(tokens), 'token')}:" if tokens else 'You have no tokens. "token" makes one.'
    return [
        Line(revoked + headline),
        *(Line(f"Token {each.id}, made {dates.moment(each.created_at, now)}") for each in tokens),
    ]
