"""Two agents ask through the hook that Codex and Claude Code run, and are answered from one queue."""

from rig.hooks import ask, decision_of, tell


async def run(tour):
    sdk, shop, site = tour.quietly, str(tour.user / "orchard"), str(tour.user / "website")

    tour.heading("Two agents ask. Their hooks get the events that Claude Code and Codex send")
    change = {
        "file_path": f"{shop}/prices.py",
        "old_string": "    return 0.4 * apples",
        "new_string": "    return 0.5 * apples",
    }
    editing, edit = ask(sdk, change, "5d1e", "Edit", cwd=shop)
    pushing, push = ask(sdk, "git push --force origin main", "9b07", harness="codex", cwd=site)
    tour.cli("agents", "list")

    tour.heading("You answer each by its id. `lattices agents` and `lattices web` do it with one key")
    tour.cli("agents", "approve", edit.id, show=False)
    tour.sdk("agents.reject", push.id, "Open a pull request")
    allowed, denied = decision_of(editing), decision_of(pushing)
    tour.say(f"Claude Code hears {allowed}\nCodex hears {denied}")
    tour.expect((allowed["behavior"], denied["behavior"]) == ("allow", "deny"), "each agent got its own answer")
    tour.cli("agents", "history", "--limit", "2")

    tell("SessionEnd", "5d1e")
    tell("SessionEnd", "9b07", harness="codex")
