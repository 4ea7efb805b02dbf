import pytest
from rig.gateway import Caller, knock


@pytest.fixture
def gateway(lattices):
    """Starts the gateway on loopback, and gives its address and port."""
    at = lattices.gateway.start(address="127.0.0.1", port=0).listening
    return f"{at.address}:{at.port}"


@pytest.fixture
def dial(gateway):
    opened = []

    def start(token, **options):
        opened.append(Caller(gateway, token, **options))
        return opened[-1]

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def pair(lattices, dial):
    """Pairs a client with a grant, or the default one, and connects it."""

    def start(*grant, name="laptop"):
        invitation = lattices.gateway.invite(grant=list(grant) or None, approve=True)
        return dial(knock(invitation.link, name)["result"]["token"])

    return start
