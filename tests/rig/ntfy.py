"""An ntfy server on loopback, as far as publishing JSON goes."""

from rig.loopback import Handler, LoopbackServer
from rig.waiting import eventually


class _Publishing(Handler):
    def do_POST(self):
        message = self.json()
        status = self.server.status if self.path == "/" else 400
        if status == 200:
            self.server.messages.append(message | {"authorization": self.headers["Authorization"]})
        self.reply(status)


class Ntfy(LoopbackServer):
    """Set `url` as notify.ntfy. `messages` are those taken, and any `status` but 200 refuses them."""

    def __init__(self):
        super().__init__(_Publishing)
        self.url += "/my-topic"
        self.messages, self.status = [], 200

    @property
    def titles(self):
        return [each["title"] for each in self.messages]

    def hears(self, title):
        return eventually(lambda: [each for each in self.messages if each["title"] == title])[-1]
