import pytest
from rig.network import Network
from rig.ssh import Ssh

import lattices as sdk


@pytest.fixture
def network(home):
    with Network() as network:
        yield network


@pytest.fixture
def laptop(network):
    return network.laptop()


@pytest.fixture
def ssh(laptop):
    return Ssh(laptop)


@pytest.fixture
def box(network, ssh):
    return ssh.serve(network.machine("box"))


@pytest.fixture
def there(box):
    """The SDK, as the person, with its calls running on the box."""
    with sdk.connect(host="box") as client:
        yield client
