from rig.schemas import published
from rig.web import Visitor


def test_the_published_schema_describes_a_visit(link, ask):
    def check(message, part):
        published("web-protocol", part).validate(message)
        published("web-protocol", "FromClient" if part in ("Pairing", "Order") else "FromDaemon").validate(message)
        return message

    visitor = Visitor(link)
    check(visitor.post("/call", {}), "Refused")
    visitor.token = check(visitor.post("/pair", check({"code": visitor.code}, "Pairing")), "Paired")["token"]
    ask("one", "ls")
    feed = visitor.watch()
    check({"hello": feed.hello}, "Greeting")
    feed.until("agents")
    order = {"method": "agents.approve", "params": {"request": ask("two", "pwd").request}}
    check(visitor.post("/call", check(order, "Order")), "Answered")
    while "edit" not in check(feed.receive(), "Change"):
        pass
    assert not published("web-protocol", "Order").is_valid({"method": "daemon.stop"})
    feed.close()
