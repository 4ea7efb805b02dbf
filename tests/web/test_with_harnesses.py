"""From the page to the agent: the real hook, and the real Claude Code against a mock model."""

import contextlib
from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect
from rig import hooks
from rig.harnesses import Claude
from rig.waiting import eventually
from rig.web import button


def test_a_phone_sees_claude_code_through_a_task(browse, invite):
    phone = browse(invite().link, "phone")
    with contextlib.closing(Claude()) as claude:
        claude.model.steps = [claude.shell("touch refused"), claude.shell("touch allowed")]
        claude.open()
        phone.locator("nav").get_by_text("Agents").tap()
        button(phone, "Reply").tap()
        phone.keyboard.type("Make the files\n")
        phone.locator("nav").get_by_text("Queue").tap()

        expect(phone.locator(".card pre")).to_have_text("touch refused")
        claude.tmux("new-window", "-t", "claude:")
        button(phone, "Terminal").tap()
        claude.shows("touch refused")
        button(phone, "Say why not").tap()
        phone.keyboard.type("Not that one\n")
        expect(phone.locator(".card pre")).to_have_text("touch allowed")
        button(phone, "Approve").tap()

        assert eventually(lambda: [each.name for each in claude.project.iterdir()]) == ["allowed"]
        assert claude.model.heard("Make the files") and claude.model.heard("Not that one")


def test_several_questions_each_get_their_answer(page, lattices):
    def question(text, *labels, several):
        options = [{"label": label, "description": f"About {label}"} for label in labels]
        return {"question": text, "options": options, "multiSelect": several}

    questions = [
        question("Store?", "Disk", "Memory", several=False),
        question("Run?", "Lint", "Fuzz", "Unit", several=True),
    ]
    hook, _ = hooks.ask(lattices, {"questions": questions}, tool="AskUserQuestion")
    page.get_by_label("About Memory").check()
    expect(button(page, "Answer")).to_be_disabled()
    page.get_by_label("About Lint").check()
    page.get_by_label("About Unit").check()
    button(page, "Answer").click()
    assert hooks.decision_of(hook)["updatedInput"]["answers"] == {"Store?": "Memory", "Run?": "Lint, Unit"}


def test_no_part_of_a_tool_call_is_left_off_its_card(page, lattices):
    hook, _ = hooks.ask(lattices, {"command": "ls", "dangerouslyDisableSandbox": True})
    expect(page.locator(".card")).to_contain_text('"dangerouslyDisableSandbox": true')
    button(page, "Reject").click()
    assert hooks.decision_of(hook)["behavior"] == "deny"


def test_an_agent_that_wants_the_keyboard_is_answered_on_the_page(openbox, page, agent):
    with ThreadPoolExecutor() as pool:
        leasing = pool.submit(agent.computer.lease, "claude", "Drag the files", mode="attention")
        expect(page.locator(".card")).to_contain_text("wants your keyboard and pointer")
        button(page, "Approve").click()
        assert leasing.result().lease
    expect(page.locator(".lease")).to_contain_text("claude has your keyboard and pointer")
