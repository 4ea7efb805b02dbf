"""Pairing and revoking, in Chromium."""

import io
import os

import zxingcpp
from PIL import Image
from playwright.sync_api import expect
from rig.clients import cli_json
from rig.web import button


def test_a_phone_pairs_by_the_qr_code_on_the_page_and_is_revoked_there(browse, invite, link, ask):
    invite()
    ask("api", "cat secret")
    computer = browse(link, color_scheme="dark")
    button(computer, "Devices").click()
    button(computer, "Pair a phone").click()
    scanned = zxingcpp.read_barcode(Image.open(io.BytesIO(computer.get_by_label("QR code").screenshot()))).text

    phone = browse(scanned, "phone", user_agent="Mozilla/5.0 (Linux; Android 15) Chrome/140 Mobile Safari/537.36")
    expect(phone.locator(".card")).to_contain_text("cat secret")
    assert "#" not in phone.url
    expect(computer.get_by_label("QR code")).to_be_hidden()
    expect(browse(scanned, "phone").get_by_role("alert")).to_contain_text("wrong, used or expired")

    button(computer, "Revoke Chrome on Android").click()
    expect(phone.get_by_text("Pair this device")).to_be_visible()
    assert "secret" not in phone.content()


def test_a_phone_pairs_by_pin_stays_paired_and_can_leave(browse, invite, ask, lattices):
    pairing = invite()
    ask("api", "cat secret")
    phone = browse(pairing.url, "phone")
    phone.get_by_label("PIN").fill(f"{(int(pairing.pin) + 1) % 10**6:06}")
    expect(phone.get_by_role("alert")).to_contain_text("wrong, used or expired")
    assert "secret" not in phone.content()
    phone.get_by_label("PIN").fill(f"{pairing.pin[:3]} {pairing.pin[3:]}")
    expect(phone.locator(".card")).to_contain_text("cat secret")

    phone.reload()
    button(phone, "Devices").tap()
    expect(button(phone, "Unpair this device")).to_be_visible()
    expect(button(phone, "Pair a phone")).to_have_count(0)
    button(phone, "Unpair this device").tap()
    expect(phone.get_by_label("PIN")).to_be_visible()
    assert lattices.pad.paired().devices == []


def test_a_browser_without_the_link_is_told_how_to_get_it(browse, link):
    page = browse(link.partition("#")[0])
    expect(page.get_by_text("lattices web")).to_be_visible()
    page.goto(link)
    expect(page.get_by_text("No agents yet")).to_be_visible()


def test_a_browser_that_opens_the_link_again_is_still_one_device(browse, link, lattices):
    first = browse(link)
    expect(first.get_by_text("No agents yet")).to_be_visible()
    first.evaluate("Object.defineProperty(document, 'hidden', { value: true })")
    second = first.context.new_page()
    second.goto(cli_json("web")["url"])
    expect(second.get_by_text("No agents yet")).to_be_visible()
    expect(first.get_by_text("Connecting…", exact=True)).to_be_visible()
    assert len(lattices.pad.paired().devices) == 1


def test_open_starts_the_users_browser(openbox, home):
    program = home.parent / "bin" / "xdg-open"
    program.parent.mkdir()
    os.mkfifo(home.parent / "opened")
    program.write_text('#!/bin/sh\necho "$DISPLAY $1" >~/opened\n')
    program.chmod(0o755)
    (home.parent / ".profile").write_text(f"PATH={program.parent}:$PATH\n")
    url = cli_json("web", "--port", 0, "--open")["url"]
    assert (home.parent / "opened").read_text().split() == [openbox.display, url]
