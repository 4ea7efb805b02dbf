import hashlib
import ssl
from datetime import timedelta

import pytest
import zxingcpp
from PIL import Image
from rig.clients import cli, cli_json, fails_with
from rig.web import LAN, Visitor

from lattices.core.remote import self_signed
from lattices.core.remote.addresses import likeliest
from lattices.core.remote.invitations import MOST_FAILURES, Invitations

WRONG = {"code": "no such code"}


def scan(printed):
    """Read the QR code as a camera would see it on a dark terminal."""
    rows = [line for line in printed.splitlines() if line.startswith("█")]
    pixels = bytes(255 * (cell in lit) for row in rows for lit in ("█▀", "█▄") for cell in row)
    picture = Image.frombytes("L", (len(rows[0]), 2 * len(rows)), pixels)
    return zxingcpp.read_barcode(picture.resize((8 * picture.width, 8 * picture.height), Image.NEAREST)).text


def test_the_printed_qr_code_pairs_a_phone_once(lattices):
    link = scan(cli("web", "--lan", "--address", LAN, "--port", 0, "--lan-port", 0).stdout)
    assert link.startswith(f"https://{LAN}:")
    phone = Visitor(link).pair(name="Pixel")
    assert phone.watch().hello["admin"] is False
    assert phone.refusal("/pair", {"code": phone.code}) == "pairing_refused"
    assert "Pixel" in cli("pad", "paired").stdout


def test_the_pin_and_the_code_are_one_invitation(invite):
    pairing = invite()
    phone = Visitor(pairing.link).pair(pairing.pin)
    assert phone.refusal("/pair", {"code": phone.code}) == "pairing_refused"


def test_a_new_invitation_ends_the_last(invite, lattices):
    old = Visitor(invite().link)
    new = lattices.pad.pair()
    assert old.refusal("/pair", {"code": old.code}) == "pairing_refused"
    assert old.pair(new.pin).token


def test_an_invitation_expires():
    invitations = Invitations()
    pin = invitations.invite(now=0, seconds=300).pin
    with fails_with("pairing_refused"):
        invitations.redeem(pin, "phone", now=300)
    invitations.redeem(invitations.invite(now=400, seconds=300).pin, "phone", now=699)


def test_guessing_shuts_out_that_address_alone(invite):
    pairing = invite()
    guesser = Visitor(pairing.link, source="127.0.0.9")
    assert [guesser.refusal("/pair", WRONG) for _ in range(6)] == ["pairing_refused"] * 5 + ["rate_limited"]
    assert guesser.refusal("/pair", {"code": pairing.pin}) == "rate_limited"
    assert Visitor(pairing.link).pair().token


def test_an_address_may_try_again_after_a_minute():
    invitations = Invitations()
    pin = invitations.invite(now=0, seconds=300).pin
    for second in range(5):
        with fails_with("pairing_refused"):
            invitations.redeem("wrong", "phone", now=second)
    with fails_with("rate_limited"):
        invitations.redeem(pin, "phone", now=59)
    invitations.redeem(pin, "phone", now=60)


def test_guessing_from_many_addresses_ends_the_invitation(invite, lattices):
    pairing = invite()
    for number in range(MOST_FAILURES):
        assert lattices.pad.status().invited
        Visitor(pairing.link, source=f"127.0.1.{number + 1}").post("/pair", WRONG)
    assert Visitor(pairing.link).refusal("/pair", {"code": pairing.pin}) == "pairing_refused"


def test_a_refusal_does_not_tell_whether_a_phone_is_invited(invite):
    stranger = Visitor(invite().link)
    while_invited = stranger.post("/pair", WRONG)
    stranger.pair()
    assert stranger.post("/pair", WRONG) == while_invited


def test_the_certificate_is_the_one_announced_and_is_kept(invite, lattices, home):
    pairing = invite()
    address = (LAN, Visitor(pairing.link).url.port)
    served = ssl.get_server_certificate(address)
    assert hashlib.sha256(ssl.PEM_cert_to_DER_cert(served)).hexdigest() == pairing.fingerprint.replace(":", "").lower()
    cli("daemon", "stop")
    assert cli_json("pad", "status")["fingerprint"] == pairing.fingerprint
    assert (home / "tls" / f"{LAN}.pem").stat().st_mode & 0o777 == 0o600


def test_a_damaged_certificate_is_named(invite, home):
    (home / "tls").mkdir(parents=True)
    (home / "tls" / f"{LAN}.pem").write_text("oops")
    with fails_with("bad_certificate", f"{LAN}.pem"):
        invite()


def test_a_pairing_survives_a_restart_and_its_token_is_not_stored(phone, home):
    cli("daemon", "stop")
    assert not any(phone.token.encode() in each.read_bytes() for each in home.rglob("*") if each.is_file())
    cli("pad", "status")
    assert Visitor(phone.url.geturl(), phone.token).watch().until("agents")["queue"] == []


def test_revoking_cuts_off_that_device_at_once_and_for_good(phone, invite, lattices, ask):
    other = Visitor(invite().link).pair(name="Tablet")
    feed, asker = phone.watch(), ask("api", "make deploy")
    cli("pad", "revoke", "Phone")
    feed.drain()
    assert phone.call("agents.approve", request=asker.request)["error"]["code"] == "unpaired"
    assert other.call("agents.reject", request=asker.request)["result"]["by"] == "web (Tablet)"
    cli("daemon", "stop")
    assert [each["name"] for each in cli_json("pad", "paired")["devices"]] == ["Tablet"]


def test_revoking_everything_ends_unused_links_too(admin, invite, lattices):
    invited = Visitor(invite().link)
    lattices.pad.revoke(all=True)
    assert admin.refusal("/feed", {}) == "unpaired"
    assert admin.refusal("/pair", {"code": admin.code}) == "pairing_refused"
    assert invited.refusal("/pair", {"code": invited.code}) == "pairing_refused"


def test_revoking_names_one_device(phone, invite, lattices):
    Visitor(invite().link).pair(name="Phone")
    with fails_with("ambiguous_target"):
        lattices.pad.revoke("Phone")
    with fails_with("device_not_found"):
        lattices.pad.revoke("Watch")
    with fails_with("invalid_params"):
        lattices.pad.revoke()
    assert len(lattices.pad.paired().devices) == 2


@pytest.mark.parametrize("method", ["pad.pair", "pad.serve", "pad.revoke"])
def test_only_the_local_administrator_pairs_and_revokes(phone, admin, agent, method):
    params = {"all": True} if method == "pad.revoke" else {}
    assert phone.call(method, **params)["error"]["code"] == "not_allowed"
    with fails_with("person_only"):
        agent.call(method, params)
    assert "result" in admin.call(method, **params)


def test_a_phone_is_not_shown_the_other_devices(phone, admin, ask):
    seen_by_phone, seen_by_admin = phone.watch(), admin.watch()
    assert (
        len(seen_by_admin.until("devices", lambda view: all(each["connected"] for each in view["devices"]))["devices"])
        == 2
    )
    ask("api", "ls")
    seen_by_phone.until("agents", lambda view: view["queue"])
    assert not seen_by_phone.views.keys() & {"devices", "status"}


def test_codes_and_tokens_work_only_where_they_were_issued(phone, admin, invite):
    pairing = invite()
    assert Visitor(admin.url.geturl(), phone.token).refusal("/feed", {}) == "unpaired"
    assert Visitor(pairing.link, admin.token).refusal("/feed", {}) == "unpaired"
    assert admin.refusal("/pair", {"code": pairing.pin}) == "pairing_refused"
    assert phone.refusal("/pair", {"code": admin.code}) == "pairing_refused"


def test_the_lan_address_is_wifi_before_a_cable_and_never_public():
    others = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth1": "93.184.216.34"}
    assert likeliest(others | {"enp3s0": "10.0.0.5", "wlp2s0": "192.168.1.7"}) == "192.168.1.7"
    assert likeliest(others | {"enp3s0": "10.0.0.5"}) == "10.0.0.5"
    with fails_with("no_private_network") as caught:
        likeliest(others)
    assert caught.value.candidates == [{"interface": "docker0", "address": "172.17.0.1"}]


def test_a_certificate_near_its_end_is_renewed(tmp_path, monkeypatch, capsys):
    file = tmp_path / "near.pem"
    with monkeypatch.context() as earlier:
        earlier.setattr(self_signed, "_LIFETIME", timedelta(days=10))
        self_signed.main(LAN, file)
    self_signed.main(LAN, file)
    self_signed.main(LAN, file)
    old, renewed, kept = capsys.readouterr().out.split()
    assert old != renewed == kept
