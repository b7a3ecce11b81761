"""The rate limits that the Slack stand-in enforces, by Slack's reference."""

import time
from collections import defaultdict

SECOND = 0.001
"""A second of Slack's, in real ones. The driver and ``Process`` give the bot the same."""

PER_MINUTE = {
    "chat.postEphemeral": 100,
    "chat.postMessage": 300,
    "chat.unfurl": 50,
    "chat.update": 50,
    "conversations.history": 50,
    "conversations.info": 50,
    "conversations.open": 50,
    "conversations.replies": 50,
    "reactions.add": 50,
    "reactions.get": 50,
    "users.info": 100,
}
BURST = 3
"""A channel takes one message a second, and "short bursts"."""


class Rates:
    def __init__(self):
        self.now = lambda: time.monotonic() / SECOND
        """In Slack's seconds."""
        self.second = SECOND
        self.refused = []
        self.admitted = defaultdict(list)
        """By method, or by channel for its messages, when each request came."""

    def follow(self, clock):
        """Go by a test's clock, so that a limit lifts only when that is moved."""
        self.now, self.second = lambda: clock().timestamp(), 1
        self.admitted.clear()

    def wait(self, method, channel):
        """The real seconds until a request would be admitted. At 0, it is."""
        limits = {method: (PER_MINUTE[method], 60)} if method in PER_MINUTE else {}
        if method == "chat.postMessage":
            limits[channel] = (BURST, BURST)
        now = self.now()
        free_at = [
            self.admitted[key][-most] + seconds
            for key, (most, seconds) in limits.items()
            if len(self.admitted[key]) >= most
        ]
        if (wait := max(free_at, default=now) - now) > 0:
            self.refused.append(method)
            return wait * self.second
        for key in limits:
            self.admitted[key].append(now)
        return 0
