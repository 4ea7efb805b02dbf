"""What the clients were told, for the checks to hold against the world."""

import threading
from collections import Counter, defaultdict, deque


class Ledger:
    def __init__(self):
        self.lock = threading.Lock()
        self.by_surface, self.worked, self.refusals = Counter(), Counter(), Counter()
        self.slowest = (0, "")
        #: The acknowledged lines of each note's file.
        self.notes = defaultdict(list)
        #: The daemon keeps 10,000, some of which nobody was told of.
        self.receipts = deque(maxlen=5000)
        #: Each paired name's token, and the tokens whose revocation was acknowledged.
        self.paired, self.revoked = {}, deque(maxlen=20)
        #: The commands for which a person sent a yes, and those for which the asker got one.
        self.said_yes, self.allowed = set(), set()
        #: Requests that were answered or given up, which people answer again, late.
        self.old_requests = deque(maxlen=200)
        #: The failures that were no clear error, and the first example of each.
        self.unclear = {}
        self.totals = Counter()

    @property
    def calls(self):
        with self.lock:
            return self.by_surface.total()

    def count(self, surface, method, seconds, refusal=None):
        with self.lock:
            self.by_surface[surface] += 1
            self.slowest = max(self.slowest, (seconds, method))
            if not refusal:
                self.worked[method] += 1
                return
            self.refusals[refusal.code] += 1
            if refusal.code == "internal_error" or not (refusal.message and refusal.hint):
                self.unclear.setdefault((method, refusal.code), refusal.message)
