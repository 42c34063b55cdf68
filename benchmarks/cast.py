"""The people and channels that are timed at one size of list."""

from benchmarks.seeding import call_by, fill
from tests.people import Person

CHANNELS = 20
TEAM_SIZE = 10


class Cast:
    """`owner` has that many todos, and so has `channel`. `worker` has as many, assigned across `CHANNELS` others."""

    def __init__(self, slack, size):
        self.size, self.owner, self.worker = size, Person(slack), Person(slack)
        self.team, self.channel = [Person(slack) for _ in range(TEAM_SIZE)], f"C{slack.serial():05}"
        self._projects = [f"C{slack.serial():05}" for _ in range(CHANNELS)]
        slack.members[self.channel] = {person.id for person in self.team}
        slack.members.update({channel: {self.worker.id} for channel in self._projects})

    def seed(self, db):
        """Everyone assigns their own todos, so that no news of it is due."""
        fill(call_by(db, self.owner.id), self.size)
        for number, person in enumerate(self.team):
            fill(call_by(db, person.id, self.channel), self.size // TEAM_SIZE, assignee=person.id if number else None)
        for number, channel in enumerate(self._projects):
            share = len(range(number, self.size, CHANNELS))
            fill(call_by(db, self.worker.id, channel), share, assignee=self.worker.id)
